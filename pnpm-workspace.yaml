packages:
  - packages/*
  - native
  - wasm

# The bootstrap installs before it runs anything.
verifyDepsBeforeRun: false

# No dependency needs its install script.
strictDepBuilds: false
allowBuilds:
  esbuild: false
