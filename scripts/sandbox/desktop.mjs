import { existsSync, readFileSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { findOnPath } from "../tools/command.mjs";
import { vsixPath } from "../tools/vsix.mjs";
import { defer, endProcess } from "./cleanup.mjs";
import { createProfile } from "./profile.mjs";

/** Desktop VS Code's `code` command, if there is one. */
export function findDesktop() {
  const code = findOnPath("code");
  // In WSL and in a remote terminal, `code` only forwards to an editor that runs elsewhere.
  if (!code || process.env.WSL_DISTRO_NAME) return undefined;
  return realpathSync(code).includes("remote-cli") ? undefined : code;
}

/** What a program with another home folder needs to open a window on this desktop. */
export function displayEnvironment() {
  const { DISPLAY, WAYLAND_DISPLAY, XDG_RUNTIME_DIR, DBUS_SESSION_BUS_ADDRESS } = process.env;
  const XAUTHORITY = process.env.XAUTHORITY ?? join(homedir(), ".Xauthority");
  return { DISPLAY, WAYLAND_DISPLAY, XDG_RUNTIME_DIR, DBUS_SESSION_BUS_ADDRESS, XAUTHORITY };
}

/** Opens `folder` with the packaged extension in the sandbox, and resolves when the window closes. */
export async function runDesktop(box, code, folder, settings) {
  // A profile of its own also makes it an instance of its own, apart from any that is running.
  const profile = createProfile(box.home, settings);
  const env = displayEnvironment();
  await box.run(code, [...profile.args, "--install-extension", vsixPath], { env });

  defer(box.home, () => {
    // `code` detaches the editor, which records its process id in this file.
    const lock = join(profile.folder, "code.lock");
    const pid = existsSync(lock) && Number(readFileSync(lock, "utf8"));
    if (pid) endProcess(pid);
  });
  // The sandbox's home folder has no keychain.
  await box.run(code, [...profile.args, "--use-inmemory-secretstorage", "--wait", folder], { env });
}
