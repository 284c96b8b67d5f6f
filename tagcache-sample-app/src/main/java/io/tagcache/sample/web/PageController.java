package io.tagcache.sample.web;

import io.tagcache.TagCacheManager;
import io.tagcache.sample.news.Articles;
import io.tagcache.sample.news.Authors;
import io.tagcache.sample.news.Blocks;
import io.tagcache.sample.news.Bulletins;
import io.tagcache.sample.xray.CacheEndpoint;
import io.tagcache.sample.xray.Effect;
import io.tagcache.sample.xray.Probe;
import io.tagcache.sample.xray.Stampede;
import io.tagcache.sample.xray.XRay;
import jakarta.servlet.http.HttpServletResponse;
import jakarta.validation.Valid;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.springframework.http.HttpHeaders;
import org.springframework.stereotype.Controller;
import org.springframework.ui.Model;
import org.springframework.validation.Errors;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.ModelAttribute;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.servlet.mvc.support.RedirectAttributes;

/** The page, which is open at one article, and its forms, which all lead back to it. */
@Controller
class PageController {

    private static final String BACK = "redirect:/articles/{id}";

    private final Blocks blocks;
    private final Articles articles;
    private final Authors authors;
    private final Bulletins bulletins;
    private final TagCacheManager caches;
    private final XRay xray;
    private final Probe probe;
    private final CacheEndpoint endpoint;
    private final Stampede stampede;
    private final Nodes nodes;

    PageController(
            Blocks blocks,
            Articles articles,
            Authors authors,
            Bulletins bulletins,
            TagCacheManager caches,
            XRay xray,
            Probe probe,
            CacheEndpoint endpoint,
            Stampede stampede,
            Nodes nodes) {
        this.blocks = blocks;
        this.articles = articles;
        this.authors = authors;
        this.bulletins = bulletins;
        this.caches = caches;
        this.xray = xray;
        this.probe = probe;
        this.endpoint = endpoint;
        this.stampede = stampede;
        this.nodes = nodes;
    }

    /** Keeps the browser from showing its own copy of a page, with the news and the hits of an earlier visit. */
    @ModelAttribute
    void noBrowserCache(HttpServletResponse response) {
        response.setHeader(HttpHeaders.CACHE_CONTROL, "no-store");
    }

    @GetMapping("/")
    String home(Model model) {
        return page(1, model);
    }

    @GetMapping("/articles/{id:\\d{1,18}}")
    String page(@PathVariable long id, Model model) {
        XRay.Block<Blocks.Story> story = xray.of("story", id, () -> blocks.story(id));
        long authorId = story.value().author().id();
        Map<String, XRay.Block<?>> shown = new LinkedHashMap<>();
        shown.put("story", story);
        shown.put("author", xray.of("authorBox", authorId, () -> blocks.authorBox(authorId)));
        shown.put("front", xray.of("frontPage", "", blocks::frontPage));
        shown.put("mostRead", xray.of("mostRead", "", blocks::mostRead));
        shown.put("city", xray.of("bulletins", 1, () -> blocks.bulletins(1)));
        shown.put("harbour", xray.of("bulletins", 2, () -> blocks.bulletins(2)));
        if (model.getAttribute("evicted") instanceof String[] evicted) {
            model.addAttribute("effect", new Effect(List.of(evicted), List.copyOf(shown.values())));
        }
        model.addAllAttributes(shown)
                .addAttribute("blocks", shown.values())
                .addAttribute("query", Bulletins.QUERY)
                .addAttribute("insert", Bulletins.INSERT)
                .addAttribute("cache", endpoint.overview())
                .addAttribute("nodes", nodes.all())
                .addAttribute("id", id);
        return "page";
    }

    @PostMapping("/articles/{id}/headline")
    String changeHeadline(@PathVariable long id, @Valid Line headline, Errors errors, RedirectAttributes next) {
        return change("headline", headline, errors, next, () -> articles.changeHeadline(id, headline.text()));
    }

    @PostMapping("/articles/{id}/author")
    String renameAuthor(@PathVariable long id, @Valid Line name, Errors errors, RedirectAttributes next) {
        return change(
                "name",
                name,
                errors,
                next,
                () -> authors.rename(articles.article(id).authorId(), name.text()));
    }

    @PostMapping("/articles/{id}/boards/{board:[12]}")
    String postBulletin(@PathVariable int board, @Valid Line text, Errors errors, RedirectAttributes next) {
        next.addFlashAttribute("postedTo", board);
        return change("bulletin-" + board, text, errors, next, () -> bulletins.post(board, text.text())) + "#board-"
                + board;
    }

    @PostMapping("/articles/{id}/evict")
    String evict(@Valid Line tag, Errors errors, RedirectAttributes next) {
        return change("tag", tag, errors, next, () -> caches.evictTags(tag.text()));
    }

    @PostMapping("/articles/{id}/stampede")
    String stampede(RedirectAttributes next) {
        next.addFlashAttribute("stampede", stampede.run());
        return BACK;
    }

    private String change(String field, Line line, Errors errors, RedirectAttributes next, Runnable change) {
        if (errors.hasErrors()) {
            next.addFlashAttribute("refusedField", field)
                    .addFlashAttribute("refusedText", line.text())
                    .addFlashAttribute("refusal", errors.getAllErrors().get(0).getDefaultMessage());
        } else {
            next.addFlashAttribute("evicted", probe.evictedBy(change).toArray(String[]::new));
        }
        return BACK;
    }
}
