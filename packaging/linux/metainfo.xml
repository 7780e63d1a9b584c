<?xml version="1.0" encoding="UTF-8"?>
<component type="desktop-application">
  <id>app.minirag.Desktop</id>
  <name>MiniRAG Desktop</name>
  <summary>Ask questions about your own documents, privately</summary>
  <metadata_license>MIT</metadata_license>
  <project_license>MIT</project_license>
  <description>
    <p>
      Drop in files and folders, ask at once, and get an answer whose citations open at the exact passage. Browse and
      correct a graph of the people and things in your files. Everything runs on your own computer.
    </p>
  </description>
  <launchable type="desktop-id">app.minirag.Desktop.desktop</launchable>
  <provides><binary>minirag</binary></provides>
  <content_rating type="oars-1.1"/>
  <releases><release version="{version}" date="{date}"/></releases>
</component>
