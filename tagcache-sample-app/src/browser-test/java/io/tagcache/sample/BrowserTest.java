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
        useScreen(1280, 1300);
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
        assertThat(text("#notice")).contains("author:1", "reloaded 3 of 6 blocks");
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
    void aPostReloadsItsOwnListAndThePageSaysWhyTheOtherSurvived() throws IOException {
        useScreen(1280, 600);
        submit("#post-1", "The bridge is open");

        assertThat(reloaded()).containsExactly("board-1");
        assertThat(text("#board-1 .bulletin")).isEqualTo("The bridge is open");
        assertThat(typed("#post-1")).isEmpty();
        assertThat(text("#board-1 .why"))
                .contains("where board = 1", "insert into bulletin", "Both statements have the tag");
        assertThat(text("#board-2 .why")).contains("where board = 2", "values (1, …)", "Still cached.");
        assertThat(texts("#notice .tag")).isNotEmpty().isSubsetOf(texts("#board-1 .xray .tag"));
        assertThat(isInView("#board-1")).isTrue();
        useScreen(1280, 1300);
        screenshot("posted");
    }

    @Test
    void savingOneFieldKeepsTheDraftsInTheOthers() {
        submit("#rename", "n".repeat(101));
        type("#post-2", "A draft bulletin");
        submit("#edit", "Comet  is back");

        assertThat(typed("#edit")).isEqualTo("Comet is back");
        assertThat(typed("#rename")).isEqualTo("n".repeat(101));
        assertThat(typed("#post-2")).isEqualTo("A draft bulletin");
    }

    @Test
    void aSaveWhileOfflineKeepsEveryDraftAndCanBeTriedAgain() {
        type("#rename", "A draft name");
        type("#edit", "Comet is late");
        goOffline(true);
        try {
            find("#edit button").click();
            eventually(() -> assertThat(text("#edit #failure")).contains("cannot be reached"));
        } finally {
            goOffline(false);
        }
        assertThat(browser.manage().logs().get("browser").getAll())
                .allMatch(entry -> entry.getMessage().contains("ERR_INTERNET_DISCONNECTED"));

        click("#edit button");

        assertThat(text("#story h3")).isEqualTo("Comet is late");
        assertThat(typed("#rename")).isEqualTo("A draft name");
        assertThat(all("#failure")).isEmpty();
    }

    @Test
    void missesThatSomeoneElseCausedAreNotCreditedToAPost() {
        RestClient.create()
                .delete()
                .uri(NODES[1] + "/actuator/tagcache?tag=article:3&tag=most-read")
                .retrieve()
                .toBodilessEntity();

        submit("#post-2", "Fog again");

        assertThat(reloaded()).containsExactly("front", "most-read", "board-2");
        assertThat(text("#notice"))
                .contains("Your change reloaded 1 of 6 blocks", "2 more reloaded for another reason");
    }

    @Test
    void theFocusStaysWhereItWasAfterASaveByKeyboard() {
        awaitNextPage(() -> find("#bulletin-2").sendKeys("Calm seas", Keys.ENTER));
        assertThat(browser.switchTo().activeElement()).isEqualTo(find("#bulletin-2"));

        for (String button : List.of("#rename button", "#front .tag[value='article:3']")) {
            awaitNextPage(() -> find(button).sendKeys(Keys.ENTER));
            assertThat(browser.switchTo().activeElement()).isEqualTo(find(button));
        }
    }

    @Test
    void aNameInArabicLeavesTheTextBesideItInOrder() throws IOException {
        submit("#rename", "مكتب العلوم");

        // Left to itself, the number of readers would join the name's run of text, and be drawn to its left.
        assertThat(browser.executeScript("""
                const texts = document.createTreeWalker(arguments[0], NodeFilter.SHOW_TEXT);
                const left = {};
                while (texts.nextNode()) {
                  for (const word of ['مكتب', '18,400']) {
                    const at = texts.currentNode.data.indexOf(word);
                    if (at < 0) continue;
                    const range = document.createRange();
                    range.setStart(texts.currentNode, at);
                    range.setEnd(texts.currentNode, at + word.length);
                    left[word] = range.getBoundingClientRect().left;
                  }
                }
                return left['مكتب'] < left['18,400'];""", find("#most-read .byline"))).isEqualTo(true);
        screenshot("arabic");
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
        browser.get(NODES[0] + "/articles/1");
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
        assertThat(isInView("#story h3")).isTrue();
    }

    @Test
    void clickingAHeadlineOnALaptopKeepsTheFormsInView() {
        useScreen(1280, 600);
        click("#front li:nth-child(2) a");

        assertThat(browser.executeScript("return scrollY")).isEqualTo(0L);
    }

    @Test
    void thePageFitsAPhone() throws IOException {
        useScreen(375, 3400);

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

    private static List<String> texts(String selector) {
        return all(selector).stream().map(WebElement::getText).toList();
    }

    private static void assertRefused(String form, String text, String reason) {
        submit(form, text);
        assertThat(text(form + " #refusal")).isEqualTo(reason);
        assertThat(typed(form)).isEqualTo(text);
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
