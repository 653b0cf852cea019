/// The decoded text of one input.
#[derive(Debug)]
pub(crate) struct Source {
    pub(crate) name: String,
    pub(crate) text: String,
    pub(crate) purpose: Purpose,
    /// The namespace of its objects that name none.
    pub(crate) namespace: Option<String>,
}

/// Why an input was given.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Purpose {
    /// To be judged.
    Current,
    /// Only to be referred to.
    Context,
    /// What runs now.
    Previous,
    /// Pieces of objects, which nothing may refer to.
    Patch,
    /// A copy such as `etcd.yaml.bak`, which only the kubelet would read.
    Backup,
}

impl Source {
    pub(crate) fn directory(&self) -> &str {
        self.name
            .rsplit_once(['/', '\\'])
            .map_or(".", |(directory, _)| directory)
    }

    pub(crate) fn file_name(&self) -> &str {
        self.name.rsplit(['/', '\\']).next().unwrap_or(&self.name)
    }
}
