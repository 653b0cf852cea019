"""As much of Kubernetes as the rule pages' examples need, to run them on real etcd.

It shares no code with etcdlint, and never reads etcd's flags: what they mean is left to etcd.
"""
