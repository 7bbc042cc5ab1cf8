// Ties a page's list of shots, and the librarian's time field, to its player.

const player = document.querySelector("video.player");
const shots = [...document.querySelectorAll("[data-start][data-duration]")];
const timeField = document.querySelector("[data-follows-player]");

function scrollToShot(shot) {
  const strip = shot?.closest(".shot-strip");
  strip?.scrollTo({ left: shot.offsetLeft - (strip.clientWidth - shot.offsetWidth) / 2 });
}

function follow() {
  const time = player.currentTime;
  for (const shot of shots) {
    const elapsed = time - Number(shot.dataset.start);
    const playing = elapsed >= 0 && elapsed < Number(shot.dataset.duration);
    if (playing && !shot.classList.contains("playing") && !shot.parentElement.matches(":hover")) scrollToShot(shot);
    shot.classList.toggle("playing", playing);
  }
  if (timeField && document.activeElement !== timeField) timeField.value = time.toFixed(3);
}

scrollToShot(document.querySelector(".shot-strip [aria-current]")?.parentElement);

if (player) {
  player.addEventListener("timeupdate", follow);
  player.addEventListener("seeking", follow);
  document.addEventListener("click", ({ target }) => {
    const { seek, nudge } = target.closest("[data-seek], [data-nudge]")?.dataset ?? {};
    if (seek) player.currentTime = Number(seek);
    if (nudge) {
      player.pause();
      player.currentTime += Number(nudge);
    }
  });
  // After a merge or a split, the address names the shot that came of it.
  const edited = document.getElementById(location.hash.slice(1))?.querySelector("[data-seek]");
  if (edited) player.src = `${player.src.split("#")[0]}#t=${edited.dataset.seek}`;
  follow();
}
