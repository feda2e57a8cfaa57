"""report.html in headless Chromium, and report.json against its schema."""

import csv
import json
import os
import random
import shutil
import subprocess
from pathlib import Path

import jsonschema
import pytest
from selenium import webdriver
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.by import By

BINARY = Path(os.environ.get("PARETREE", Path(__file__).parents[2] / "target/debug/paretree")).resolve()
COLUMN = 'R&D <b>"é"'
LABEL = "</script><img src=x onerror=console.error(1)>"


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    folder, rng = tmp_path_factory.mktemp("page"), random.Random(0)
    rows = [[COLUMN, "age", "region", "<i>verdict"]]
    for _ in range(300):
        spending, age, region = rng.randrange(4), rng.randrange(20, 70, 10), rng.choice(["north", "<u>south"])
        approved = (spending >= 2 and age >= 40) or (region == "north" and age < 30) or rng.random() < 0.05
        rows.append([spending, age, region, LABEL if approved else "'); drop"])
    with open(folder / "table.csv", "w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)
    flags = ["--class", "tree,set", "--max-size", "4", "--examples", "3", "--out", "out", "--quiet"]
    subprocess.run([BINARY, "explain", "table.csv", *flags], cwd=folder, check=True, capture_output=True)
    return folder / "out"


@pytest.fixture(scope="module")
def browser():
    driver = shutil.which("chromedriver")
    assert driver, "these tests need Chromium and its driver"
    options = webdriver.ChromeOptions()
    for flag in ["--headless=new", "--disable-dev-shm-usage", "--window-size=1280,1000"]:
        options.add_argument(flag)
    if os.geteuid() == 0:  # Chromium refuses to start as root with its sandbox on.
        options.add_argument("--no-sandbox")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as chromium:
        yield chromium


@pytest.fixture
def page(browser, out):
    browser.get("about:blank")
    browser.get((out / "report.html").as_uri())
    yield browser
    assert browser.get_log("browser") == []


def shown(page):
    [model] = [model for model in page.find_elements(By.CLASS_NAME, "model") if model.is_displayed()]
    return model


def test_it_opens_on_the_recommended_model(page):
    assert "recommended" in shown(page).text
    assert page.execute_script("return performance.getEntriesByType('resource').length") == 0


def test_a_click_on_a_point_shows_its_model(page, out):
    last = json.loads((out / "report.json").read_text(encoding="utf-8"))["front"][-1]
    name = f"tree-cost-{last['cost']}"
    spot = page.find_element(By.CSS_SELECTOR, f".plot.wide a[href='#{name}'] .spot")
    ActionChains(page).click(spot).perform()
    model = shown(page)
    assert model.get_attribute("id") == name
    assert len(model.find_elements(By.CSS_SELECTOR, ".leaves tbody tr")) == len(last["leaves"])
    assert sum(int(cell.text) for cell in model.find_elements(By.CLASS_NAME, "differs")) == last["errors"]
    assert len(model.find_elements(By.CSS_SELECTOR, ".examples tbody tr")) == 3
    assert "next simpler model" in model.text


def test_the_keyboard_moves_along_the_front(page):
    page.find_element(By.CSS_SELECTOR, ".points a").send_keys(Keys.ENTER)
    assert shown(page).get_attribute("id") == "tree-cost-0"
    ActionChains(page).send_keys(Keys.LEFT, Keys.RIGHT, Keys.RIGHT, Keys.LEFT).perform()
    assert shown(page) == page.find_elements(By.CLASS_NAME, "model")[1]


def test_users_text_stays_text(page):
    assert COLUMN in shown(page).text and LABEL in shown(page).text
    assert "<i>verdict" in page.title
    assert page.find_elements(By.CSS_SELECTOR, "img, u, h1 i") == []


def test_a_narrow_screen_does_not_scroll_sideways(page):
    screen = {"width": 360, "height": 700, "deviceScaleFactor": 1, "mobile": True}
    page.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", screen)
    width = page.execute_script("return document.documentElement.scrollWidth")
    narrow_plot = page.find_element(By.CSS_SELECTOR, ".plot.narrow").is_displayed()
    page.execute_cdp_cmd("Emulation.clearDeviceMetricsOverride", {})
    assert width <= 360 and narrow_plot


def test_the_report_fits_its_schema(out):
    schema = json.loads(subprocess.check_output([BINARY, "schema", "report"]))
    jsonschema.validate(json.loads((out / "report.json").read_text(encoding="utf-8")), schema)
