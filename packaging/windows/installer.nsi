; A per-user installer. installers.py defines VERSION, PROGRAM, ICON and INSTALLER.
Unicode true
!include LogicLib.nsh
!include MUI2.nsh

!define NAME "MiniRAG Desktop"
!define EXE "$INSTDIR\${NAME}.exe"
!define LISTED "Software\Microsoft\Windows\CurrentVersion\Uninstall\${NAME}"
!define OPENS "Software\Classes\Applications\${NAME}.exe"

Name "${NAME}"
OutFile "${INSTALLER}"
InstallDir "$LOCALAPPDATA\Programs\${NAME}"
RequestExecutionLevel user
SetCompressor /SOLID lzma

!define MUI_ICON "${ICON}"
!define MUI_UNICON "${ICON}"
!define MUI_FINISHPAGE_RUN "${EXE}"
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_PAGE_FINISH
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE English

; Windows neither writes nor deletes a program that is running, and half of one would be left.
!macro AwaitClosed FILE
  ${Do}
    ${IfNot} ${FileExists} "${FILE}"
      ${Break}
    ${EndIf}
    ClearErrors
    FileOpen $0 "${FILE}" a
    ${IfNot} ${Errors}
      FileClose $0
      ${Break}
    ${EndIf}
    ${If} ${Cmd} `MessageBox MB_RETRYCANCEL "Close ${NAME} first." /SD IDCANCEL IDCANCEL`
      Abort
    ${EndIf}
  ${Loop}
!macroend

!macro RemoveProgram
  !insertmacro AwaitClosed "${EXE}"
  !insertmacro AwaitClosed "$INSTDIR\minirag.exe"
  Delete "${EXE}"
  Delete "$INSTDIR\minirag.exe"
  RMDir /r "$INSTDIR\_internal"
!macroend

Section
  !insertmacro RemoveProgram
  SetOutPath "$INSTDIR"
  File /r "${PROGRAM}\*"
  WriteUninstaller "$INSTDIR\Uninstall.exe"
  CreateShortcut "$SMPROGRAMS\${NAME}.lnk" "${EXE}"
  WriteRegStr HKCU "${OPENS}\shell\open\command" "" '"${EXE}" "%1"'
  WriteRegStr HKCU "${LISTED}" DisplayName "${NAME}"
  WriteRegStr HKCU "${LISTED}" DisplayVersion "${VERSION}"
  WriteRegStr HKCU "${LISTED}" DisplayIcon "${EXE}"
  WriteRegStr HKCU "${LISTED}" UninstallString '"$INSTDIR\Uninstall.exe"'
  WriteRegDWORD HKCU "${LISTED}" NoModify 1
  WriteRegDWORD HKCU "${LISTED}" NoRepair 1
SectionEnd

; The user's libraries are elsewhere, and stay.
Section Uninstall
  !insertmacro RemoveProgram
  Delete "$INSTDIR\LICENCES.txt"
  Delete "$INSTDIR\Uninstall.exe"
  RMDir "$INSTDIR"
  Delete "$SMPROGRAMS\${NAME}.lnk"
  DeleteRegKey HKCU "${OPENS}"
  DeleteRegKey HKCU "${LISTED}"
SectionEnd
