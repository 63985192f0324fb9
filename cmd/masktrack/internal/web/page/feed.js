// Fetches pictures for the tiles in view. One request serves them all, and the next is sent only when it is answered.

import { call } from "./api.js";
import { sleep } from "./dom.js";

const maxTiles = 128; // in a request
const tileRate = 15; // pictures a second, at most, for one tile
const wallRate = 150; // and for all

// widthFor comes in steps, so that viewers can share a worker's encoding.
const widthFor = (tile) => [320, 480, 640, 960, 1280].find((w) => w >= tile.canvas.clientWidth * devicePixelRatio) ?? 1920;

// feed runs for ever. Tiles with a fault are asked for apart, so that a worker that does not answer holds up no others.
export function feed(tiles) {
  const wanted = (faulty) => () => tiles().filter((t) => t.inView && t.playing && Boolean(t.fault) === faulty);
  loop(wanted(false), (count) => 1000 * Math.max(1 / tileRate, count / wallRate));
  loop(wanted(true), () => 1000);
}

async function loop(wanted, period) {
  for (;;) {
    const tiles = document.hidden ? [] : wanted(), due = sleep(period(tiles.length));
    try {
      for (let i = 0; i < tiles.length; i += maxTiles) await fetchPictures(tiles.slice(i, i + maxTiles));
    } catch {
      await sleep(1000); // the banner says what is wrong with the server, and the tiles that they are frozen
    }
    await due;
  }
}

async function fetchPictures(tiles) {
  const wishes = tiles.map((tile) => ({ camera: tile.name, width: widthFor(tile), have: tile.fault ? null : tile.result?.frame }));
  const form = await call("POST", "pictures", wishes);
  await Promise.all(tiles.map(async (tile, i) => {
    const file = form.get(`picture-${i}`), picture = file && (await createImageBitmap(file));
    if (picture && tile.inView) return tile.show(picture, JSON.parse(form.get(`result-${i}`)));
    picture?.close();
    tile.fault = form.get(`error-${i}`) ?? "";
    if (tile.fault) tile.refresh();
  }));
}
