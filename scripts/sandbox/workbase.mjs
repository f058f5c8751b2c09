import { join } from "node:path";
import { shopFiles } from "./shop.mjs";

/**
 * A sample workbase, made by the real Agency CLI. `checkout` gives the place of a task's or a phase's
 * worktree, which exists once Agency has prepared that work.
 */
export async function createWorkbase(box, name = "workbase") {
  const root = box.folder(name);
  const source = box.folder(`.repositories/${name}/shop`, shopFiles);
  const remote = `${source}.git`;
  const origin = `https://git.example.invalid/${encodeURIComponent(name)}/shop.git`;
  const git = (...args) => box.run("git", args, { cwd: source });
  const agency = (...args) => box.run("agency", [...args, "--json"], { cwd: root });
  const create = (words, description) => agency(...words.split(" "), "--description", description);

  await git("init");
  await git("add", ".");
  await git("commit", "--message", "Add the cart and its banner");
  await git("clone", "--bare", ".", remote);
  await git("remote", "add", "origin", origin);

  await agency("init");
  // Agency refuses to link a repository whose origin resolves to a local path, so this order matters.
  await agency("repo", "link", "shop", source);
  await git("config", "--global", `url.${remote}.insteadOf`, origin);
  await git("fetch", "origin");

  await create(
    "epic create checkout --repo shop:main --ticket-url https://tickets.example.invalid/checkout",
    "Make checkout quicker and clearer",
  );
  await create(
    "task create fix-copy --epic checkout --repo shop",
    "Fix the checkout banner's copy",
  );
  await create("task create backend-api --epic checkout --repo shop", "Add the payments endpoint");
  await create("task create payment-ui --epic checkout --repo shop", "Build the payment form");
  await agency("task", "dependency", "add", "payment-ui", "backend-api");
  await create("task create gift-cards --multi-phase", "Sell and redeem gift cards");
  await create(
    "phase create gift-cards schema --repo shop --branch task/gift-cards-schema --base main",
    "Store gift cards and their balances",
  );
  await create(
    "phase create gift-cards ui --repo shop --branch task/gift-cards-ui --base main",
    "Redeem a gift card in the cart",
  );

  function checkout(taskId, phaseId) {
    return join(root, "tasks", taskId, ...(phaseId ? ["phases", phaseId] : []), "code/shop");
  }
  return { root, remote, checkout };
}
