appId: dev.belay.app
productName: Belay
icon: assets/icons/icon.png
artifactName: belay-${version}-${os}-${arch}.${ext}
directories:
  output: release
publish: null
npmRebuild: false
files:
  - out/**
  - packs/**
  - schemas/**
  - docs/glossary.md
  - assets/{demo,icons}/**
  # One OpenCode binary is enough: the baseline build runs on every x64 processor.
  - '!node_modules/opencode-ai/bin/**'
  - '!node_modules/opencode-{linux,darwin,windows}-x64/**'
  - '!node_modules/opencode-*-musl/**'
  - '!node_modules/{@anthropic-ai/sandbox-runtime,@pondwader/socks5-server,node-forge}{,/**}'
  # Grammars of languages that are never parsed.
  - '!node_modules/@vscode/tree-sitter-wasm/wasm/tree-sitter-{bash,css,ini,powershell,regex}.wasm'
# Programs and native code cannot be run from inside the archive.
asarUnpack:
  - node_modules/opencode-*/bin/**
  - node_modules/fs-native-extensions/prebuilds/**
  - node_modules/@napi-rs/keyring-*/**
extraResources:
  # The sandbox's helper hands paths beside its own code to bubblewrap and to Windows, which cannot follow one into the
  # archive, even to an unpacked file. So it lies next to the archive with its dependencies, where Node looks next.
  - from: node_modules
    to: node_modules
    filter:
      - '{@anthropic-ai/sandbox-runtime,@pondwader/socks5-server,node-forge}/**'
      - '!**/*.{map,ts,cts,mts}'
  - from: assets/packaging
    to: bin
    filter: [belay, belay.cmd]
electronFuses:
  # Runners and the command line are this same executable, started as Node.
  runAsNode: true
  enableNodeOptionsEnvironmentVariable: false
  enableNodeCliInspectArguments: false
  onlyLoadAppFromAsar: true
  enableEmbeddedAsarIntegrityValidation: true
  grantFileProtocolExtraPrivileges: false
  # Setting a fuse breaks the signature without which an Arm Mac runs nothing.
  resetAdHocDarwinSignature: true

linux:
  target: [AppImage, deb]
  # `belay` is the command line.
  executableName: belay-desktop
  category: Development
  synopsis: Lets a coding agent work unattended, and checks what it did
  maintainer: Belay <belay@localhost>
appImage:
  # The default would turn Chromium's sandbox off.
  executableArgs: []
deb:
  appArmorProfile: assets/packaging/apparmor-profile
  fpm: [assets/packaging/usr-bin-belay=/usr/bin/belay]
  depends:
    - git (>= 1:2.38)
    - bubblewrap
    - socat
    - ripgrep
    # The rest are Electron's.
    - libasound2t64 | libasound2
    - libatspi2.0-0
    - libgbm1
    - libgtk-3-0
    - libnotify4
    - libnss3
    - libsecret-1-0
    - libuuid1
    - libxss1
    - libxtst6
    - xdg-utils
  recommends: [libnotify-bin]

mac:
  target: dmg
  category: public.app-category.developer-tools

win:
  target: nsis
