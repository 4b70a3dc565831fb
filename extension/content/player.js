const PLAYER_CSS = `${CARD_CSS}
dialog { width: 100vw; height: 100vh; max-width: none; max-height: none; margin: 0; padding: 0;
  border: 0; background: #0c0c10; }
dialog[open] { display: grid; place-items: center; }
section { position: static; }`;

/** Covers and pauses a site's player until its title passes, however the player was reached. */
class PlayerGuard {
  /** The part of the URL that matched `site.playerPattern`; empty outside the player. */
  route = "";
  /** @type {string | undefined} */
  playerId;
  /** @type {Promise<ScrapedTitle | undefined> | undefined} */
  referrer;
  /** @type {Promise<PlayerResult> | undefined} */
  lookup;
  /** @type {PlayerResult | undefined} */
  result;
  expiresAt = Infinity;
  approvedKey = "";
  renderKey = "";
  dialog = buildElement("dialog", { ariaLabel: "Matinee", lang: "en" });
  host = buildShadowHost("matinee-player", PLAYER_CSS, this.dialog);

  /** @param {SiteAdapter} site @param {TitleGuard} guard */
  constructor(site, guard) {
    this.site = site;
    this.guard = guard;
    addEventListener("play", () => this.syncRoute(), true);
    // Back and Forward can reach any title, so the referrer says nothing about this one.
    addEventListener("popstate", () => {
      guard.takeReferrer();
      this.route = "";
      this.syncRoute();
    });
    this.dialog.addEventListener("close", () => this.syncRoute());
    for (const type of ["click", "keydown", "keyup"])
      this.dialog.addEventListener(type, (event) => event.stopPropagation());
  }

  /** Starts a lookup if the URL changed or the result expired, and updates the cover. */
  syncRoute() {
    const [route = "", playerId] = matchPlayerUrl(this.site, location) ?? [];
    if (route !== this.route) {
      // Within the player, an unknown id after an episode is the next episode.
      this.referrer = this.route
        ? this.lookup?.then(({ view, scraped }) => (view?.kind === "film" ? undefined : scraped))
        : Promise.resolve(this.guard.takeReferrer());
      Object.assign(this, { route, playerId });
      this.resetResult(route ? this.approvedKey : "");
    }
    const needsCover = Boolean(route) && this.guard.isEnabled && !this.isCleared();
    if (needsCover && this.expiresAt <= Date.now()) this.lookUpPlayer();
    if (needsCover) this.showCover();
    else this.hideCover();
  }

  resetResult(approvedKey = "") {
    Object.assign(this, { result: undefined, lookup: undefined, expiresAt: 0, approvedKey });
  }

  getApprovalKey() {
    return this.result?.view?.keys[0] ?? this.route;
  }

  isCleared() {
    if (!this.result) return false;
    return this.result.decision?.mask === "clear" || this.approvedKey === this.getApprovalKey();
  }

  async lookUpPlayer() {
    const { playerId, site } = this;
    this.expiresAt = Infinity;
    /** @type {Promise<PlayerResult>} */
    const lookup = Promise.resolve(this.referrer)
      .then((referrer) => callWorker("lookUpPlayer", { service: site.service, playerId, referrer }))
      .catch(() => buildDisconnectedResult());
    this.lookup = lookup;
    const result = await lookup;
    if (lookup !== this.lookup) return;
    Object.assign(this, { result, expiresAt: result.expiresAt });
    if (result.isApproved) this.approvedKey = this.getApprovalKey();
    this.syncRoute();
  }

  showCover() {
    document.querySelectorAll("video").forEach(pauseVideo);
    const { answer, decision, view } = this.result ?? {};
    const title = view?.title;
    const message = this.result ? (decision?.message ?? answer?.reason) : "Checking…";
    const renderKey = JSON.stringify([this.route, title, message]);
    if (renderKey !== this.renderKey) {
      this.renderKey = renderKey;
      const heading = buildElement("h2", {}, title || "Matinee");
      const notice = buildParagraph(`decision ${decision?.state}`, message);
      const prompt = this.result && this.buildPrompt(view);
      this.dialog.replaceChildren(buildElement("section", {}, heading, notice, prompt));
    }
    if (!this.host.isConnected) document.documentElement.append(this.host);
    if (this.dialog.matches(":modal")) return;
    this.dialog.close();
    this.dialog.showModal();
  }

  /** @param {ViewIdentity | undefined} view */
  buildPrompt(view) {
    const approvalKey = this.getApprovalKey();
    const { group, addButton } = buildActionGroup("Play it anyway?");
    const leavePlayer = () => location.assign(this.site.homeUrl ?? "/");
    addButton("Go back", leavePlayer, "primary");
    addButton("Play anyway", async () => {
      await callWorker("approveActivation", { activation: "play", title: view?.title, view });
      this.approvedKey = approvalKey;
      this.syncRoute();
    });
    return group;
  }

  hideCover() {
    if (!this.renderKey) return;
    this.renderKey = "";
    this.dialog.close();
    this.host.remove();
    if (this.route) document.querySelectorAll("video").forEach(resumeVideo);
  }
}
