// Opens a timeline page in Chromium, light and then dark, and prints what a reader would see as JSON.
const [playwright, executablePath, url] = process.argv.slice(2);

function measure() {
  const luminance = (colour) => {
    const linear = colour.match(/[\d.]+/g).map((value) => ((value / 255 + 0.055) / 1.055) ** 2.4);
    return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2];
  };
  const behind = (element) => {
    const colour = getComputedStyle(element).backgroundColor;
    return colour === "rgba(0, 0, 0, 0)" ? behind(element.parentElement) : luminance(colour);
  };
  const contrast = (element) => {
    const pair = [luminance(getComputedStyle(element).color), behind(element)];
    return (Math.max(...pair) + 0.05) / (Math.min(...pair) + 0.05);
  };
  const withText = [...document.querySelectorAll("body *")].filter((element) => element.textContent.trim());
  return {
    brightness: behind(document.body),
    worstContrast: Math.min(...withText.map(contrast)),
    libraries: [...document.querySelectorAll("td cite")].map((heading) => heading.innerText),
    fitsAPhone: [document.documentElement, ...document.querySelectorAll("figure")].every((each) => each.scrollWidth <= innerWidth),
  };
}

async function look(browser, colorScheme) {
  const page = await browser.newPage({ colorScheme, viewport: { width: 390, height: 800 } });
  const requests = [];
  page.on("request", (request) => requests.push(request.url()));
  await page.goto(url);
  await page.locator("td a").last().click();
  await page.locator(":target + details summary").click();
  const opened = await page.locator("details[open]").innerText();
  return { requests, opened, ...(await page.evaluate(measure)) };
}

(async () => {
  const browser = await require(playwright).chromium.launch({ executablePath, args: ["--disable-quic"] });
  try {
    console.log(JSON.stringify([await look(browser, "light"), await look(browser, "dark")]));
  } finally {
    await browser.close();
  }
})();
