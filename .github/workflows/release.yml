# Builds and smoke-tests the three systems' installers. Each is signed if its secrets are set.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-latest
    container:
      image: python:3.14-bookworm # the oldest system that the package is to run on
      options: --privileged # for the clean root's mounts and network
    steps:
      - uses: actions/checkout@v4
      - run: git config --global --add safe.directory '*'
      - run: .ci/run
      - run: .ci/release
      - uses: actions/upload-artifact@v4
        with:
          name: linux
          path: dist/minirag-desktop-*

  windows:
    runs-on: windows-latest
    env:
      HAS_CERTIFICATE: ${{ secrets.WINDOWS_CERTIFICATE != '' }}
    steps:
      - uses: actions/checkout@v4
      - uses: astral-sh/setup-uv@v6
        with:
          python-version: "3.14"
      - run: |
          choco install nsis --yes
          "${env:ProgramFiles(x86)}\NSIS" >> $env:GITHUB_PATH
      - if: env.HAS_CERTIFICATE == 'true'
        env:
          CERTIFICATE: ${{ secrets.WINDOWS_CERTIFICATE }}
          PASSWORD: ${{ secrets.WINDOWS_CERTIFICATE_PASSWORD }}
        run: |
          $file = "$env:RUNNER_TEMP\signing.pfx"
          [IO.File]::WriteAllBytes($file, [Convert]::FromBase64String($env:CERTIFICATE))
          $password = ConvertTo-SecureString $env:PASSWORD -AsPlainText -Force
          $certificate = Import-PfxCertificate -FilePath $file -CertStoreLocation Cert:\CurrentUser\My -Password $password
          "WINDOWS_THUMBPRINT=$($certificate.Thumbprint)" >> $env:GITHUB_ENV
          (Get-Item "${env:ProgramFiles(x86)}\Windows Kits\10\bin\*\x64\signtool.exe")[-1].DirectoryName >> $env:GITHUB_PATH
      - run: uv run --no-project packaging/build.py
      - name: Install, and smoke-test
        run: |
          Start-Process (Get-Item dist\*-setup.exe) -ArgumentList /S -Wait
          uv run packaging/smoke.py "$env:LOCALAPPDATA\Programs\MiniRAG Desktop\minirag.exe"
      - uses: actions/upload-artifact@v4
        with:
          name: windows
          path: dist/*-setup.exe

  macos:
    runs-on: macos-latest
    env:
      MACOS_IDENTITY: ${{ secrets.MACOS_IDENTITY }}
    steps:
      - uses: actions/checkout@v4
      - uses: astral-sh/setup-uv@v6
        with:
          python-version: "3.14"
      - if: env.MACOS_IDENTITY != ''
        env:
          CERTIFICATE: ${{ secrets.MACOS_CERTIFICATE }}
          PASSWORD: ${{ secrets.MACOS_CERTIFICATE_PASSWORD }}
          APPLE_ID: ${{ secrets.APPLE_ID }}
          APPLE_PASSWORD: ${{ secrets.APPLE_PASSWORD }}
          APPLE_TEAM: ${{ secrets.APPLE_TEAM }}
        run: |
          base64 --decode <<<"$CERTIFICATE" >"$RUNNER_TEMP/signing.p12"
          security create-keychain -p "$PASSWORD" signing.keychain
          security set-keychain-settings signing.keychain
          security default-keychain -s signing.keychain
          security import "$RUNNER_TEMP/signing.p12" -P "$PASSWORD" -T /usr/bin/codesign
          security set-key-partition-list -S apple-tool:,apple: -s -k "$PASSWORD" signing.keychain
          xcrun notarytool store-credentials notary --apple-id "$APPLE_ID" --password "$APPLE_PASSWORD" --team-id "$APPLE_TEAM"
          echo MACOS_NOTARY_PROFILE=notary >>"$GITHUB_ENV"
      - run: uv run --no-project packaging/build.py
      - run: uv run packaging/smoke.py "build/dmg/MiniRAG Desktop.app/Contents/MacOS/minirag"
      - uses: actions/upload-artifact@v4
        with:
          name: macos
          path: dist/*.dmg
