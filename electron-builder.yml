appId: dev.belay.app
productName: Belay
icon: assets/icons/icon.png
directories:
  output: release
npmRebuild: false
files:
  - out/**
  - packs/**
  - docs/glossary.md
  - assets/**
  # One OpenCode binary is enough: the baseline build runs on every x64 processor.
  - '!node_modules/opencode-ai/bin/**'
  - '!node_modules/opencode-{linux,darwin,windows}-x64/**'
  - '!node_modules/opencode-*-musl/**'
# Programs and native code cannot be run from inside the archive.
asarUnpack:
  - node_modules/opencode-*/bin/**
  - node_modules/@anthropic-ai/sandbox-runtime/vendor/**
  - node_modules/fs-native-extensions/prebuilds/**
electronFuses:
  # Runners are this same executable, started as Node.
  runAsNode: true
linux:
  category: Development
  target: dir
