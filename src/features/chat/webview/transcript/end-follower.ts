// Keeps a scroller at its end until the user scrolls away.
//
// A scroll event does not say who scrolled. The browser moves the position up whenever the scroller
// grows, even for an instant: sending a message empties the composer, and the queue then takes that
// room again. The virtual list moves it too, when it measures rows. So the end is left on the user's
// input, and a move alone counts only if nothing else on the page can explain it.

/** Within this many pixels of the end, the user counts as being at the end. */
const endSlack = 8;
/** For this many milliseconds after the pointer is released or the focus moves, the scroll may go on. */
const gestureLasts = 300;

interface Listener {
  /** The end is out of view, and is not being followed. */
  onAway(away: boolean): void;
  /** The position or the size may have changed. */
  onSettle(following: boolean): void;
}

export class EndFollower {
  private following = true;
  /** Keeps something else than the end in view. */
  private held?: () => void;
  private last = { top: 0, height: 0, view: 0 };
  private gestureEnd = -Infinity;
  /** Set from a change of the page until the scroll event that it may cause has passed. */
  private changeFrame?: number;
  private readonly events = new AbortController();
  private readonly resizes = new ResizeObserver(() => {
    this.noteChange();
    this.settle();
  });
  private readonly mutations = new MutationObserver(() => this.noteChange());

  constructor(
    private readonly box: HTMLElement,
    private readonly listener: Listener,
  ) {
    const options = { signal: this.events.signal, passive: true };
    box.addEventListener("scroll", () => this.onScroll(), options);
    box.addEventListener("wheel", (event) => this.onWheel(event), options);
    box.addEventListener("keydown", (event) => this.onKey(event), options);
    box.addEventListener("pointerdown", () => this.beginGesture(Infinity), options);
    box.addEventListener("touchmove", () => this.beginGesture(gestureLasts), options);
    box.addEventListener(
      "focusin",
      ({ target }) => target !== box && this.beginGesture(gestureLasts),
      options,
    );
    const release = (): void => {
      if (this.gestureEnd === Infinity) this.gestureEnd = performance.now() + gestureLasts;
    };
    for (const type of ["pointerup", "pointercancel", "contextmenu", "blur"])
      addEventListener(type, release, options);
    for (const element of [box, ...box.children]) this.resizes.observe(element);
    this.mutations.observe(document.body, {
      subtree: true,
      childList: true,
      attributes: true,
      characterData: true,
    });
  }

  get isFollowing(): boolean {
    return this.following;
  }

  goToEnd(): void {
    this.held = undefined;
    this.gestureEnd = -Infinity;
    this.following = true;
    this.settle();
  }

  /**
   * For a list that has just got its rows. It would draw the first ones, and hear only in the next frame
   * that the scroller is at the last.
   */
  announcePosition(): void {
    this.settle();
    this.box.dispatchEvent(new Event("scroll"));
  }

  /** Leaves the end, and calls `keep` at every change until the user takes over. Returns a way to let go. */
  hold(keep: () => void): () => void {
    this.following = false;
    this.held = keep;
    this.settle();
    return () => {
      if (this.held !== keep) return;
      this.held = undefined;
      this.following = this.distanceToEnd() < 1;
    };
  }

  settle(): void {
    const { box } = this;
    // A resize can be reported before the scroll event of a drag.
    if (this.isInGesture() && this.hasMovedUp()) this.following = false;
    if (this.following) box.scrollTop = box.scrollHeight;
    else this.held?.();
    this.last = { top: box.scrollTop, height: box.scrollHeight, view: box.clientHeight };
    this.listener.onAway(!this.following && this.distanceToEnd() > endSlack);
    this.listener.onSettle(this.following);
  }

  dispose(): void {
    this.events.abort();
    this.resizes.disconnect();
    this.mutations.disconnect();
  }

  private distanceToEnd(): number {
    return this.box.scrollHeight - this.box.scrollTop - this.box.clientHeight;
  }

  private hasMovedUp(): boolean {
    return this.box.scrollTop < this.last.top && this.distanceToEnd() > endSlack;
  }

  private isInGesture(): boolean {
    return performance.now() < this.gestureEnd;
  }

  private beginGesture(lasts: number): void {
    this.held = undefined;
    this.gestureEnd = Math.max(this.gestureEnd, performance.now() + lasts);
  }

  private noteChange(): void {
    cancelAnimationFrame(this.changeFrame ?? 0);
    this.changeFrame = requestAnimationFrame(() => {
      this.changeFrame = requestAnimationFrame(() => (this.changeFrame = undefined));
    });
  }

  private onScroll(): void {
    const { box, last } = this;
    // A screen reader scrolls with no input that the page can see.
    const isUnexplained =
      this.changeFrame === undefined &&
      box.scrollTop !== last.top &&
      box.scrollHeight === last.height &&
      box.clientHeight === last.view;
    if (isUnexplained) this.held = undefined;
    if (isUnexplained && this.hasMovedUp()) this.following = false;
    // While a reply streams, the end that the user was scrolling to has already moved on.
    const reachedEnd =
      box.scrollTop > last.top
        ? Math.min(
            this.distanceToEnd(),
            Math.abs(last.height - box.scrollTop - box.clientHeight),
          ) <= endSlack && this.distanceToEnd() < box.clientHeight / 2
        : box.scrollTop < last.top && this.distanceToEnd() < 1;
    if (reachedEnd && !this.held) this.following = true;
    this.settle();
  }

  private onWheel({ deltaX, deltaY, ctrlKey, shiftKey, target }: WheelEvent): void {
    if (!ctrlKey && !shiftKey && Math.abs(deltaY) > Math.abs(deltaX))
      this.onInput(deltaY < 0, target);
  }

  private onKey({ key, shiftKey, target }: KeyboardEvent): void {
    if (key === "End" && target === this.box) return this.goToEnd();
    const isSpace = key === " " && !(target instanceof HTMLButtonElement);
    if (["ArrowUp", "PageUp", "Home"].includes(key) || (isSpace && shiftKey))
      this.onInput(true, target);
    else if (["ArrowDown", "PageDown", "End"].includes(key) || isSpace) this.onInput(false, target);
  }

  private onInput(up: boolean, target: EventTarget | null): void {
    this.held = undefined;
    if (!up) return void (this.following ||= this.distanceToEnd() <= endSlack);
    // A box of output under the pointer scrolls first.
    let scrolled = target instanceof Element ? target : null;
    while (scrolled && scrolled !== this.box && scrolled.scrollTop === 0)
      scrolled = scrolled.parentElement;
    if (scrolled === this.box && this.box.scrollTop > 0) this.following = false;
  }
}
