import { basename, dirname, join, resolve } from "node:path";
import { oneLine, slugOf } from "../../base/format";
import { Problem } from "../../base/problem";
import { SequencerByKey } from "../../base/sequencer-by-key";
import { SingleFlight } from "../../base/single-flight";
import { destinationOf, isAgencyDocument } from "../../platform/agency/destination";
import type { Backend, OpenCodeConnection } from "../../platform/opencode/data/backend";
import { unlessMissing } from "../../platform/opencode/data/service-error";
import { ownMetadata } from "../../platform/opencode/data/session";
import type { Admission } from "../../sessions/admission/admission";
import { chooseRecipient, readOffer, requireModel } from "../../sessions/admission/read-recipient";
import { resultOf, type Result } from "../../sessions/result";
import type { SpecState } from "./front-matter";
import type { Files } from "./interview-data";
import type { Interviews } from "./interviews";
import { Spec } from "./spec";
import { isMarkdownPath, SpecFile } from "./spec-file";

export interface InterviewStart {
  readonly directory: string;
  readonly idea?: string;
  /** A Markdown file to refine, or a spec whose interview is to be resumed. */
  readonly file?: string;
  readonly agent?: string;
}

export interface StarterOptions {
  readonly connection: OpenCodeConnection;
  readonly admission: Admission;
  readonly interviews: Interviews;
  readonly files: Files;
  readonly preferredAgent: () => string | undefined;
  /** Where new specs go, relative to the directory. */
  readonly folder: () => string;
}

const longestTitle = 60;

/** Starts an interview, or resumes an interview from its file. */
export class InterviewStarter {
  private readonly sequencer = new SequencerByKey();
  private readonly underWay = new SingleFlight<Result>();

  constructor(private readonly options: StarterOptions) {}

  /** A second identical call, while the first is under way, shares the first call's result. */
  start(start: InterviewStart): Promise<Result> {
    const key = JSON.stringify([start.directory, start.idea, start.file, start.agent]);
    return this.underWay.run(key, () =>
      this.sequencer.run(start.directory, () => this.begin(start)).catch(resultOf),
    );
  }

  private async begin(start: InterviewStart): Promise<Result> {
    const { connection, admission, interviews, files, preferredAgent } = this.options;
    const { directory } = await destinationOf(start);
    const idea = start.idea?.trim() ?? "";
    const source =
      start.file === undefined ? undefined : await this.readSource(resolve(directory, start.file));
    if (!source && !idea)
      throw new Problem("The idea is empty. Say what the spec should be about.");

    const backend = await connection.connectOrStart();
    const resumed = source?.spec.state;
    const existingId = source && resumed && (await this.sessionOf(backend, source.path, resumed));
    if (existingId && start.agent) {
      const assigned = await admission.assign({ sessionId: existingId, agent: start.agent });
      if (assigned.status !== "done") return assigned;
      const { agent } = start;
      await new SpecFile(files, source.path, existingId).edit(
        (spec, state) => (spec.state = { ...state, agent }),
      );
    }
    if (existingId) return this.resume(existingId, idea);
    const name = start.agent || resumed?.agent || preferredAgent();
    const offer = await readOffer(backend, directory);
    const { agent, ...choice } = chooseRecipient({ agent: name }, {}, offer);
    requireModel(offer);

    const fresh: SpecState = {
      version: 1,
      status: "open",
      round: 0,
      sent: 0,
      agent,
      questions: [],
    };
    const copied = source !== undefined && (await isAgencyDocument(source.path));
    const title = source ? (source.spec.title ?? basename(source.path, ".md")) : titleOf(idea);
    let path: string;
    if (source && !copied) {
      path = source.path;
    } else {
      const text = `\n${source?.spec.content ?? `# ${title}\n\n## Idea\n\n${idea.replace(/^/gm, "> ")}`}\n`;
      path = await this.createFile(
        directory,
        source ? basename(dirname(source.path)) : idea,
        withState("", text, fresh),
      );
    }

    const ourMetadata = { version: 1, agent, interview: { file: path } } as const;
    const { id: sessionId } = await admission.create(backend, {
      ...choice,
      directory,
      title: `Spec: ${title}`,
      ourMetadata,
    });
    try {
      await files.edit(path, (text) =>
        withState(path, text, { ...(resumed ?? fresh), agent, session: sessionId }),
      );
    } catch (error) {
      // No file names this session, and it has no message, so nothing could ever use it.
      await backend.remove(sessionId);
      throw error;
    }
    try {
      if (resumed && resumed.sent > 0) return await this.resume(sessionId, idea);
      await connection.track(sessionId);
      return await interviews.submit(sessionId, { kind: "opening", idea });
    } catch (error) {
      return resultOf(error, sessionId);
    }
  }

  private async resume(sessionId: string, idea: string): Promise<Result> {
    const { connection, interviews } = this.options;
    await connection.track(sessionId);
    if (idea) return interviews.submit(sessionId, { kind: "chat", text: idea });
    await interviews.refresh(sessionId);
    return { status: "done", sessionId };
  }

  private async readSource(given: string): Promise<{ path: string; spec: Spec }> {
    if (!isMarkdownPath(given))
      throw new Problem(`${basename(given)} is not a Markdown file. Choose one, or give an idea.`);
    const text = await this.options.files.read(given);
    if (text === undefined)
      throw new Problem(`${given} does not exist. Choose another file, or give an idea.`);
    return { path: await this.options.files.canonical(given), spec: new Spec(given, text) };
  }

  /**
   * The session that the file names. `undefined` if this service does not have it, or if the file
   * is a copy: the session's own file still exists elsewhere.
   */
  private async sessionOf(
    backend: Backend,
    path: string,
    { session: id }: SpecState,
  ): Promise<string | undefined> {
    const session = id?.startsWith("ses") ? await unlessMissing(backend.session(id)) : undefined;
    const ourMetadata = session && ownMetadata(session);
    if (!id || !ourMetadata?.interview) return undefined;
    if (ourMetadata.interview.file === path) return id;
    if ((await this.options.files.read(ourMetadata.interview.file)) !== undefined) return undefined;
    await backend.setMetadata(id, { ...ourMetadata, interview: { file: path } });
    return id;
  }

  private async createFile(directory: string, name: string, text: string): Promise<string> {
    const { files, folder } = this.options;
    const stem = join(resolve(directory, folder()), slugOf(name) || "spec");
    for (let copy = 1; ; copy++) {
      const path = `${stem}${copy > 1 ? `-${copy}` : ""}.md`;
      if (await files.create(path, text)) return files.canonical(path);
    }
  }
}

/** The idea's first line, cut after a whole word if it is long and has spaces. */
function titleOf(idea: string): string {
  const line = oneLine(idea.split("\n")[0] ?? "", 2 * longestTitle);
  if (line.length <= longestTitle) return line;
  const end = line.lastIndexOf(" ", longestTitle - 1);
  if (end < longestTitle / 3) return oneLine(line, longestTitle);
  return `${line.slice(0, end).replace(/[,;:.]$/, "")}…`;
}

function withState(path: string, text: string, state: SpecState): string {
  const spec = new Spec(path, text);
  spec.state = state;
  return spec.toString();
}
