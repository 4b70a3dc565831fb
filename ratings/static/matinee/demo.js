// Replaces each poster's server-rendered badge with the extension's badge.
document.querySelectorAll(".poster").forEach((poster, index) => {
  const answer = JSON.parse(document.querySelector("#answers").textContent)[index];
  const title = poster.querySelector("a").textContent;
  poster.querySelector(".badge").replaceWith(new MatineeBadge({ answer, title }).element);
});
