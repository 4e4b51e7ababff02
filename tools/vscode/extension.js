// Starts `twinshade lsp` for GLSL files, and `twinshade dap` for each debugging session.
const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

let client;

exports.activate = (context) => {
  const settings = vscode.workspace.getConfiguration("twinshade");
  const command = settings.get("path");
  context.subscriptions.push(
    vscode.debug.registerDebugAdapterDescriptorFactory("twinshade", {
      createDebugAdapterDescriptor: () => new vscode.DebugAdapterExecutable(command, ["dap"]),
    }),
  );
  client = new LanguageClient(
    "twinshade",
    "Twinshade",
    { command, args: ["lsp"] },
    {
      documentSelector: [{ language: "glsl" }, { pattern: "**/scene.json" }],
      initializationOptions: settings,
      synchronize: { configurationSection: "twinshade" },
    },
  );
  return client.start();
};

exports.deactivate = () => client?.stop();
