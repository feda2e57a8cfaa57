//! The spec: flags, files and Python arguments all become one checked value here.
