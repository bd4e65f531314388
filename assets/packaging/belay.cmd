@echo off
rem The `belay` command of the packaged app for Windows: the app itself, started as Node.
setlocal
set ELECTRON_RUN_AS_NODE=1
"%~dp0..\..\Belay.exe" "%~dp0..\app.asar\out\main\cli.js" %*
