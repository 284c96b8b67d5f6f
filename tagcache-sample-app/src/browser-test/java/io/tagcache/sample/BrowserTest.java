package io.tagcache.sample;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.logging.Level;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.openqa.selenium.By;
import org.openqa.selenium.Dimension;
import org.openqa.selenium.OutputType;
import org.openqa.selenium.WebDriverException;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;

/** Uses the page as a visitor does. {@code scripts/browser-test} starts the two nodes and runs this. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class BrowserTest {

    private static final String[] NODES = System.getProperty("nodes").split(",");

    private static ChromeDriver browser;

    @BeforeAll
    static void openBrowser() {
        ChromeOptions options = new ChromeOptions()
                .setBinary(System.getProperty("chromium"))
                .addArguments("--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync")
                .addArguments("--disable-background-networking", "--disable-component-update", "--hide-scrollbars")
                .addArguments("--disable-dev-shm-usage", "--no-proxy-server")
                .addArguments("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1");
        if (System.getProperty("uid").equals("0")) {
            options.addArguments("--no-sandbox");
        }
        // With the driver named, Selenium does not go looking for one to download.
        browser = new ChromeDriver(
                new ChromeDriverService.Builder()
                        .usingDriverExecutable(new File(System.getProperty("chromedriver")))
                        .build(),
                options);
    }

    @AfterAll
    static void closeBrowser() {
        browser.quit();
    }

    @BeforeEach
    void warmTheCache() {
        browser.manage().window().setSize(new Dimension(1280, 1040));
        browser.get(NODES[0]);
        browser.get(NODES[0]);
        assertThat(reloaded()).isEmpty();
    }

    @AfterEach
    void theConsoleHasNoErrors() {
        assertThat(browser.manage().logs().get("browser").getAll())
                .noneMatch(entry -> entry.getLevel().equals(Level.SEVERE));
    }

    /** It runs before the others have changed the news, for the sake of the screenshot in the README. */
    @Test
    @Order(1)
    void renamingAnAuthorReloadsAllButTheFrontPage() throws IOException {
        submit("#rename", "Science and nature desk");

        assertThat(reloaded()).containsExactly("story", "author", "most-read");
        assertThat(text("#notice")).contains("author:1", "3 of 4 blocks reloaded");
        assertThat(text("#story .byline")).isEqualTo("By Science and nature desk");
        assertThat(all("#story .tag.inherited"))
                .extracting(WebElement::getText)
                .containsExactly("article:1", "author:1");
        screenshot("renamed");
    }

    @Test
    void anEditOnOneNodeShowsOnTheOther() {
        browser.get(NODES[1]);
        assertThat(reloaded()).isEmpty();
        assertThat(text("#store")).isEqualTo("Redis, 2 nodes");
        browser.get(NODES[0]);

        submit("#edit", "Comet comes back");
        assertThat(reloaded()).containsExactly("front", "story", "most-read");

        browser.get(NODES[1]);
        assertThat(text("#story h3")).isEqualTo("Comet comes back");
        assertThat(reloaded()).isEmpty();
    }

    @Test
    void clickingATagReloadsTheBlocksThatHaveIt() {
        click("#front .tag[value='article:3']");

        assertThat(reloaded()).containsExactly("front");
    }

    @Test
    void aStampedeMakesOneLoad() throws IOException {
        click("#stampede button");

        assertThat(text("#notice")).startsWith("200 readers, 1 load.");
        screenshot("stampede");
    }

    @Test
    void markupStaysTextAndABlankHeadlineIsRefused() {
        String markup = "<img src=x> [[${7*7}]] größe & \"quotes\"";
        click("#front li:last-child a");
        submit("#edit", markup);
        assertThat(text("#story h3")).isEqualTo(markup);
        assertThat(all("img")).isEmpty();

        submit("#edit", "   ");
        assertThat(text("#notice")).isEqualTo("Nothing was changed. Write 1 to 100 characters.");
        assertThat(text("#story h3")).isEqualTo(markup);
    }

    @Test
    void thePageFitsANarrowWindow() throws IOException {
        browser.manage().window().setSize(new Dimension(500, 2000));

        assertThat(browser.executeScript("return document.documentElement.scrollWidth <= innerWidth"))
                .isEqualTo(true);
        screenshot("narrow");
    }

    private static List<String> reloaded() {
        return all("section").stream()
                .filter(block ->
                        block.findElement(By.className("verdict")).getText().equals("MISS"))
                .map(block -> block.getDomAttribute("id"))
                .toList();
    }

    private static void submit(String form, String text) {
        WebElement field = browser.findElement(By.cssSelector(form + " input"));
        field.clear();
        field.sendKeys(text);
        click(form + " button");
    }

    /** Clicks, and waits for the next page. */
    private static void click(String selector) {
        browser.executeScript("window.left = true");
        browser.findElement(By.cssSelector(selector)).click();
        await().atMost(Duration.ofMinutes(1))
                .ignoreExceptionsInstanceOf(WebDriverException.class)
                .until(() ->
                        (Boolean) browser.executeScript("return !window.left && document.readyState == 'complete'"));
    }

    private static String text(String selector) {
        return browser.findElement(By.cssSelector(selector)).getText();
    }

    private static List<WebElement> all(String selector) {
        return browser.findElements(By.cssSelector(selector));
    }

    private static void screenshot(String name) throws IOException {
        Files.write(
                Files.createDirectories(Path.of("target/screenshots")).resolve(name + ".png"),
                browser.findElement(By.tagName("body")).getScreenshotAs(OutputType.BYTES));
    }
}
