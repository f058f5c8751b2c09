import { join } from "node:path";
import type { SessionServices } from "../../sessions/services";
import { guardFinishedItems } from "./finished-items";
import { ItemNotes } from "./item-notes";
import { FolderMoves, type FolderMovesOptions } from "./folder-moves";
import { WorkbaseActions, type ActionsOptions } from "./workbase-actions";
import { WorkbaseModels } from "./workbase-models";
import { WorkbaseSetup, type SetupOptions } from "./workbase-setup";
import { WorkbaseShaping } from "./workbase-shaping";

type Options = Pick<SessionServices, "dataFolder" | "places" | "admission"> &
  ActionsOptions &
  SetupOptions &
  FolderMovesOptions;

export type WorkbaseServices = ReturnType<typeof createWorkbaseServices>;

export function createWorkbaseServices(options: Options) {
  const { agency, dataFolder, places } = options;
  const workbases = new WorkbaseModels(agency, places);
  guardFinishedItems(options.admission, workbases);
  const backups = join(dataFolder, "archived-files");
  const workbaseActions = new WorkbaseActions(options, backups);
  const folderMoves = new FolderMoves(options, workbaseActions);
  return {
    workbases,
    itemNotes: new ItemNotes(),
    workbaseSetup: new WorkbaseSetup(options, workbases),
    workbaseActions,
    folderMoves,
    workbaseShaping: new WorkbaseShaping(agency, workbaseActions, folderMoves),
  };
}
