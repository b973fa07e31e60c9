// The player, its subtitles and the picture. Captions go in by textContent, so they stay text.
function render({ model, el }) {
  el.classList.add("aac-playback", "tex2jax_ignore", "mathjax_ignore");
  el.innerHTML = `
    <div class="aac-transport"><audio controls></audio><a>Save subtitles</a></div>
    <div class="aac-subtitle" aria-live="polite"></div>
    <div class="aac-picture"><img alt="Waveform, log-Mel and events over time"><div></div></div>`;
  const [audio, link, subtitle, image, playhead] = ["audio", "a", ".aac-subtitle", "img", "img+div"]
    .map((selector) => el.querySelector(selector));

  function follow() {
    const [left, right] = model.get("time_axis");
    const cues = model.get("cues");
    const text = cues.findLast((cue) => cue.start <= audio.currentTime)?.text ?? "";
    if (subtitle.textContent !== text) subtitle.textContent = text;
    subtitle.hidden = cues.length === 0;
    playhead.hidden = audio.currentTime === 0;
    playhead.style.left = `${100 * (left + ((right - left) * audio.currentTime) / audio.duration)}%`;
  }

  function offerSubtitles() {
    link.href = `data:text/vtt;charset=utf-8,${encodeURIComponent(model.get("subtitles"))}`;
    link.download = `${model.get("name").replace(/\.\w+$/, "")}.vtt`;
    link.hidden = !model.get("subtitles");
  }

  const updates = {
    sound: () => (audio.src = model.get("sound")),
    picture: () => (image.src = model.get("picture")),
    cues: follow,
    name: offerSubtitles,
    subtitles: offerSubtitles,
  };
  for (const [trait, update] of Object.entries(updates)) {
    model.on(`change:${trait}`, update);
    update();
  }
  audio.ontimeupdate = audio.onloadedmetadata = follow;
  image.onclick = (event) => {
    const [left, right] = model.get("time_axis");
    const share = (event.offsetX / image.clientWidth - left) / (right - left);
    if (share >= 0 && share <= 1) audio.currentTime = share * audio.duration;
  };
  return () => audio.pause();
}

export default { render };
