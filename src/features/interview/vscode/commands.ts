import { dirname } from "node:path";
import * as vscode from "vscode";
import * as z from "zod/mini";
import { cancelled, succeeded, type Result } from "../../../sessions/result";
import type { SessionServices } from "../../../sessions/services";
import { nonEmpty, parseArgument } from "../../../shell/commands/arguments";
import { commandsWith } from "../../../shell/commands/command";
import { inViewTitle } from "../../../shell/commands/menus";
import { copyButton, report, withStatus } from "../../../shell/dialogs/report";
import { resolveDirectory } from "../../../shell/editor/folders";
import { isUnsaved } from "../../../shell/editor/unsaved";
import type { Shell } from "../../../shell/shell";
import { pickPlace, type LaunchFeature } from "../../launch/vscode";
import type { WorkbaseServices } from "../../workbase";
import { createTask } from "../../workbase/vscode";
import { submissionSchemas } from "../interview-data";
import type { InterviewServices } from "../services";
import type { InterviewStart } from "../start";
import { documentOf } from "./editor-files";
import { showInterview } from "./show-interview";
import { ideaKey, pickInterview } from "./start-picker";

type Context = Pick<SessionServices, "connection" | "drafts" | "agency" | "preferredAgent"> &
  Pick<Shell, "panels"> &
  Pick<LaunchFeature, "startWork"> &
  WorkbaseServices &
  InterviewServices;

async function start(context: Context, request: InterviewStart): Promise<Result> {
  const result = await withStatus("Starting the interview", () =>
    context.interviewStarter.start(request),
  );
  if (result.sessionId) await showInterview(context, context.panels, result.sessionId);
  return report(result, succeeded(result) ? {} : copyButton(request.idea));
}

function startOnFile(context: Context, uri: vscode.Uri): Promise<Result> {
  const directory = vscode.workspace.getWorkspaceFolder(uri)?.uri.fsPath ?? dirname(uri.fsPath);
  return start(context, { directory, file: uri.fsPath });
}

async function askAndStart(context: Context): Promise<Result> {
  const request = await pickInterview(context);
  if (!request) return cancelled;
  const key = ideaKey(request.directory);
  const draft = context.drafts.get(key);
  const result = await start(context, request);
  if (succeeded(result)) context.drafts.removeSent(key, draft);
  return result;
}

/** An agent that is given a spec may also read the file from disk. */
async function save(spec: vscode.Uri): Promise<boolean> {
  const document = await documentOf(spec.fsPath);
  return !document || !isUnsaved(document) || document.save();
}

/** The other fields depend on `kind`, and are validated by `submissionSchemas`. */
const submissionArgument = z.looseObject({
  sessionId: nonEmpty,
  kind: z.enum(["answers", "chat", "comment", "nudge"]),
});

const command = commandsWith<Context>();

export const commands = [
  command({
    id: "agency.startInterview",
    title: "Start Interview",
    description: "Starts or resumes an interview.",
    menus: [
      inViewTitle("tasks", "more@0"),
      { menu: "explorer/context", group: "7_modification@9", when: "resourceLangId == markdown" },
    ],
    argument: z.strictObject({
      idea: z.optional(z.string()),
      file: z.optional(nonEmpty),
      directory: z.optional(nonEmpty),
      agent: z.optional(nonEmpty),
    }),
    run(context, { argument, clicked }) {
      if (argument)
        return start(context, { ...argument, directory: resolveDirectory(argument.directory) });
      return clicked instanceof vscode.Uri ? startOnFile(context, clicked) : askAndStart(context);
    },
  }),
  command({
    id: "agency.submitInterview",
    title: "Submit to Interview",
    description: "Sends answers or a message to an interview. It is not in the Command Palette.",
    palette: false,
    argument: submissionArgument,
    async run(context, { argument }) {
      // There is nothing to ask for, so a missing argument is a wrong one.
      const { sessionId, ...rest } = parseArgument(submissionArgument, argument);
      const submission = parseArgument(submissionSchemas[rest.kind], rest);
      const result = await context.interviewDrafts.submit(sessionId, submission);
      const open = () => showInterview(context, context.panels, sessionId);
      const canOpen = !succeeded(result) && context.interviews.fileOf(sessionId);
      return report(result, canOpen ? { "Open Interview": open } : {});
    },
  }),
  command({
    id: "agency.commentOnSection",
    description:
      "Takes a spec's Uri and a heading, and opens the interview to comment on that section.",
    async run(context, { clicked: uri, secondArgument: section }) {
      if (!(uri instanceof vscode.Uri) || typeof section !== "string") return cancelled;
      const result = await startOnFile(context, uri);
      if (result.sessionId) context.drafts.add(result.sessionId, { section });
      return result;
    },
  }),
  command({
    id: "agency.workFromSpec",
    description: "Takes a spec's Uri, and starts work with the spec attached.",
    async run(context, { clicked: uri }) {
      if (!(uri instanceof vscode.Uri)) return cancelled;
      if (!(await save(uri))) return cancelled;
      const { startWork, specWork } = context;
      return startWork.interactive(async () => {
        const place = await pickPlace(context);
        if (place) await specWork.draft(uri.fsPath, place);
        return place;
      });
    },
  }),
  command({
    id: "agency.taskFromSpec",
    description: "Takes a spec's Uri, and creates an Agency task with the spec's text.",
    async run(context, { clicked: uri }) {
      if (!(uri instanceof vscode.Uri)) return cancelled;
      if (!(await save(uri))) return cancelled;
      const { title, content } = await context.specWork.read(uri.fsPath);
      return createTask(context, { source: { fileName: uri.fsPath, title, content } });
    },
  }),
];
