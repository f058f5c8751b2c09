import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";

/** Copies a task that belongs to no epic. Agency's own command takes over half a second for each. */
export async function addTasks(box, root, count) {
  const words = ["task", "create", "bulk", "--repo", "shop", "--description", "One of many"];
  const first = join(root, "tasks/bulk/TASK.md");
  if (!existsSync(first)) await box.run("agency", words, { cwd: root });
  const text = readFileSync(first, "utf8");
  for (let number = 1; number < count; number++) {
    const id = `bulk-${String(number).padStart(3, "0")}`;
    box.folder(join(root.slice(box.home.length), "tasks", id), {
      "TASK.md": text.replace("task/bulk", `task/${id}`),
    });
  }
}
