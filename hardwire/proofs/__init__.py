"""The trusted checker, the untrusted searches that feed it, witnesses and theorems."""
