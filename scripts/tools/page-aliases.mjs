/** What a page's bundle has in place of these modules. */
export const pageAliases = {
  // The virtual list is written for React.
  react: "preact/compat",
  "react-dom": "preact/compat",
  entities: "./src/shell/webview/html-entities.ts",
};
