packages:
  - packages/*
  - native
  - wasm
  - tools/api-reference

# Links our packages into the root. Its manifest cannot name them, because npm reads it when it
# installs from git, and does not know `workspace:`.
publicHoistPattern:
  - tfn
  - "@tfn/*"

# The bootstrap installs before it runs anything.
verifyDepsBeforeRun: false

# No dependency needs its install script.
strictDepBuilds: false
allowBuilds:
  esbuild: false
