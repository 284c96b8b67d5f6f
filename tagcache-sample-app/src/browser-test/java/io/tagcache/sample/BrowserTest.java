package io.tagcache.sample;

import static org.assertj.core.api.Assertions.assertThat;

import com.jayway.jsonpath.JsonPath;
import java.io.IOException;
import java.util.List;
import java.util.logging.Level;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.openqa.selenium.By;
import org.openqa.selenium.Keys;
import org.openqa.selenium.WebElement;
import org.springframework.web.client.RestClient;

/** Uses the page as a visitor does. {@code scripts/browser-test} starts the two nodes and runs this. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class BrowserTest extends InBrowser {

    @BeforeEach
    void warmTheCache() {
        useScreen(1280, 1000);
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
    void renamingAnAuthorReloadsTheBlocksThatNameThem() throws IOException {
        submit("#rename", "Science and nature desk");

        assertThat(reloaded()).containsExactly("story", "author", "most-read");
        assertThat(text("#notice")).contains("author:1", "3 of 5 blocks reloaded");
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
        assertThat(text("#edit #refusal")).isEqualTo("Write 1 to 100 characters.");
        assertThat(text("#story h3")).isEqualTo(markup);
    }

    @Test
    void backAfterASaveShowsTheNewHeadline() {
        submit("#edit", "Comet seen again");
        browser.navigate().back();

        eventually(() -> {
            assertThat(text("#notice")).contains("came from the cache");
            assertThat(text("#story h3")).isEqualTo("Comet seen again");
            assertThat(find("#headline").getDomProperty("value")).isEqualTo("Comet seen again");
        });
    }

    @Test
    void overLongAndInvisibleTextIsRefusedBesideItsFieldAndKept() throws IOException {
        String saved = text("#story article");
        assertRefused("#rename", "n".repeat(101), "Write 1 to 100 characters.");
        assertRefused("#edit", "\u200b", "Write at least one visible character.");
        assertRefused("#edit", "A long line. ".repeat(10) + "Done", "Write 1 to 100 characters.");

        assertThat(text("#story article")).isEqualTo(saved);
        screenshot("refused");
    }

    @Test
    void aMissingPageHasAWayBack() throws IOException {
        for (String address : List.of("/articles/999", "/articles/abc", "/nope")) {
            browser.get(NODES[0] + address);
            assertThat(text("#error h3")).isEqualTo("There is no such page");
            assertThat(browser.manage().logs().get("browser").getAll())
                    .allMatch(entry -> entry.getMessage().contains(address));
            screenshot("missing");

            click("#error a");
            assertThat(all("section")).isNotEmpty();
        }
    }

    @Test
    void aDoubleClickSavesOnce() {
        double before = evictions();
        // The second click comes while the first save is still in the slowed database.
        awaitNextPage(() -> browser.executeScript(
                "const save = arguments[0]; save.click(); setTimeout(() => save.click(), 30)", find("#edit button")));

        assertThat(reloaded()).containsExactly("front", "story", "most-read");
        assertThat(evictions()).isEqualTo(before + 1);
    }

    @Test
    void theKeyboardsFocusIsDrawnAroundAButton() throws IOException {
        find("#headline").sendKeys(Keys.TAB);

        WebElement focused = browser.switchTo().activeElement();
        assertThat(focused.getText()).isEqualTo("Save");
        assertThat(Stream.of("style", "width", "offset").map(part -> focused.getCssValue("outline-" + part)))
                .containsExactly("solid", "3px", "2px");
        screenshot("focus");
    }

    @Test
    void eachNodeSaysWhichItIsAndLinksTheOther() {
        assertThat(text("#nodes b")).isEqualTo("This is node 1");
        click("#nodes a");

        assertThat(browser.getCurrentUrl()).startsWith(NODES[1]);
        assertThat(text("#nodes b")).isEqualTo("This is node 2");
        assertThat(text("#nodes a")).isEqualTo("Open node 1");
    }

    @Test
    void tappingAHeadlineOnAPhoneShowsItsArticle() {
        useScreen(375, 667);
        click("#front li:nth-child(2) a");

        assertThat(text("#story h3")).startsWith("Night trams");
        assertThat(browser.executeScript(
                        "const box = arguments[0].getBoundingClientRect(); return box.top >= 0 && box.bottom <= innerHeight",
                        find("#story h3")))
                .isEqualTo(true);
    }

    @Test
    void clickingAHeadlineOnALaptopKeepsTheFormsInView() {
        useScreen(1280, 600);
        click("#front li:nth-child(2) a");

        assertThat(browser.executeScript("return scrollY")).isEqualTo(0L);
    }

    @Test
    void thePageFitsAPhone() throws IOException {
        useScreen(375, 2600);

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

    private static void assertRefused(String form, String text, String reason) {
        submit(form, text);
        assertThat(text(form + " #refusal")).isEqualTo(reason);
        assertThat(find(form + " input").getDomProperty("value")).isEqualTo(text);
    }

    private static double evictions() {
        String meter = RestClient.create()
                .get()
                .uri(NODES[0] + "/actuator/metrics/tagcache.eviction")
                .retrieve()
                .body(String.class);
        return JsonPath.read(meter, "$.measurements[0].value");
    }
}
