package io.tagcache.sample;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.openqa.selenium.By;
import org.openqa.selenium.OutputType;
import org.openqa.selenium.WebDriverException;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;

/** Headless Chromium, and what a visitor does with it. */
abstract class InBrowser {

    static final String[] NODES = System.getProperty("nodes").split(",");

    static ChromeDriver browser;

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

    /** A window cannot be made as narrow as a phone, so this sets the size of the page's view. */
    static void useScreen(int width, int height) {
        browser.executeCdpCommand(
                "Emulation.setDeviceMetricsOverride",
                Map.of("width", width, "height", height, "deviceScaleFactor", 1, "mobile", false));
    }

    static void goOffline(boolean offline) {
        browser.executeCdpCommand("Network.enable", Map.of());
        browser.executeCdpCommand(
                "Network.emulateNetworkConditions",
                Map.of("offline", offline, "latency", 0, "downloadThroughput", -1, "uploadThroughput", -1));
    }

    static void submit(String form, String text) {
        type(form, text);
        click(form + " button");
    }

    static void type(String form, String text) {
        WebElement field = find(form + " input");
        field.clear();
        field.sendKeys(text);
    }

    static String typed(String form) {
        return find(form + " input").getDomProperty("value");
    }

    static boolean isInView(String selector) {
        return browser.executeScript(
                        "const box = arguments[0].getBoundingClientRect(); return box.top >= 0 && box.bottom <= innerHeight",
                        find(selector))
                .equals(true);
    }

    static void click(String selector) {
        awaitNextPage(find(selector)::click);
    }

    /** Waits until a new page has been loaded, or this one renewed in place. */
    static void awaitNextPage(Runnable leave) {
        browser.executeScript("document.querySelector('h1').left = true");
        leave.run();
        eventually(() -> assertThat(browser.executeScript(
                        "return !document.querySelector('h1').left && document.readyState == 'complete'"))
                .isEqualTo(true));
    }

    static void eventually(ThrowingRunnable assertion) {
        await().atMost(Duration.ofMinutes(1))
                .ignoreExceptionsInstanceOf(WebDriverException.class)
                .untilAsserted(assertion);
    }

    static WebElement find(String selector) {
        return browser.findElement(By.cssSelector(selector));
    }

    static String text(String selector) {
        return find(selector).getText();
    }

    static List<WebElement> all(String selector) {
        return browser.findElements(By.cssSelector(selector));
    }

    static void screenshot(String name) throws IOException {
        Files.write(
                Files.createDirectories(Path.of("target/screenshots")).resolve(name + ".png"),
                browser.findElement(By.tagName("body")).getScreenshotAs(OutputType.BYTES));
    }
}
