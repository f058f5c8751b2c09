import type * as vscode from "vscode";
import { Uri } from "vscode";

/** Loads the panel's bundle, and allows nothing else: no inline code, no remote content. */
export function loadPage(webview: vscode.Webview, extension: Uri): void {
  const bundle = Uri.joinPath(extension, "dist", "webview");
  const url = (file: string): string => webview.asWebviewUri(Uri.joinPath(bundle, file)).toString();
  const own = webview.cspSource;
  webview.options = { enableScripts: true, enableForms: true, localResourceRoots: [bundle] };
  webview.html = `<!doctype html>
<html lang="en">
  <head>
    <meta charset="utf-8">
    <meta http-equiv="Content-Security-Policy" content="default-src 'none'; base-uri 'none'; form-action 'none'; script-src ${own}; style-src ${own}; font-src ${own}">
    <meta name="viewport" content="width=device-width, initial-scale=1">
    <title>Agency session</title>
    <link rel="stylesheet" href="${url("main.css")}">
    <script type="module" src="${url("main.js")}"></script>
  </head>
  <body></body>
</html>`;
}
