/// The most that one input may hold.
pub(crate) const MAX_INPUT_BYTES: usize = 512 << 20;

/// One file or stream of manifests.
#[derive(Clone, Debug)]
pub struct Input {
    pub(crate) name: String,
    pub(crate) bytes: Vec<u8>,
    pub(crate) role: Role,
}

/// What an input is expected to hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    /// May be anything: a file that is no manifest is skipped.
    File,
    /// Standard input or a renderer's output: having no Kubernetes object is an error.
    Stream,
    /// Listed as a patch by a kustomization: reported as unchecked.
    Patch,
    /// A copy such as `etcd.yaml.bak`, read only to see whether it duplicates a static pod.
    Backup,
    /// Objects that others refer to. Its workloads are not judged.
    Context,
}

impl Input {
    /// `name` is the path shown in findings. References resolve in the same input first, then in
    /// inputs of the same directory.
    pub fn new(name: impl Into<String>, bytes: impl Into<Vec<u8>>) -> Self {
        Self {
            name: name.into(),
            bytes: bytes.into(),
            role: Role::File,
        }
    }

    pub(crate) fn with_role(self, role: Role) -> Self {
        Self { role, ..self }
    }
}
