name: Prepare Linux
description: Installs all that the tests need.

runs:
  using: composite
  steps:
    - uses: actions/setup-node@v5
      with:
        # The oldest that Belay supports.
        node-version: '20.19'
        cache: npm
    - name: Let bubblewrap and Electron make user namespaces
      shell: bash
      run: sudo sysctl --write kernel.apparmor_restrict_unprivileged_userns=0
    - name: Install system packages and dependencies
      shell: bash
      # As root, this installs what it lists without asking. The tests then run as an ordinary user.
      run: |
        sudo --set-home env "PATH=$PATH" node main/hosts/bootstrap/prepare.mjs test
        sudo chown --recursive "$(id -u):$(id -g)" .
