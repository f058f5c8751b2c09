import type { Transcript, Transcripts } from "../../sessions/store/transcripts";
import type { ReadingPlace } from "./messages";

const mostSessions = 5;

/** Where the user was reading, in the last sessions that they scrolled back in. A hidden tab has no page to know it. */
export class ReadingPlaces {
  /** The latest is last. The transcript is held, since the place can be in an older page of it. */
  private readonly places = new Map<string, { place: ReadingPlace; transcript: Transcript }>();

  constructor(private readonly transcripts: Transcripts) {}

  get(sessionId: string): ReadingPlace | undefined {
    return this.places.get(sessionId)?.place;
  }

  /** With no place, the user is at the end. */
  set(sessionId: string, place: ReadingPlace | undefined): void {
    const kept = place && { place, transcript: this.transcripts.hold(sessionId) };
    this.forget(sessionId);
    if (kept) this.places.set(sessionId, kept);
    for (const id of [...this.places.keys()].slice(0, -mostSessions)) this.forget(id);
  }

  private forget(sessionId: string): void {
    this.places.get(sessionId)?.transcript.dispose();
    this.places.delete(sessionId);
  }
}
