package io.tagcache.sample.web;

import io.tagcache.sample.news.Articles;
import io.tagcache.sample.news.Authors;
import io.tagcache.sample.news.Blocks;
import io.tagcache.sample.xray.Stampede;
import jakarta.validation.Valid;
import java.util.List;
import org.springframework.http.HttpStatus;
import org.springframework.http.ProblemDetail;
import org.springframework.web.bind.MethodArgumentNotValidException;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.PutMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;

@RestController
@RequestMapping("/api")
class ApiController {

    private final Blocks blocks;
    private final Articles articles;
    private final Authors authors;
    private final Stampede stampede;

    ApiController(Blocks blocks, Articles articles, Authors authors, Stampede stampede) {
        this.blocks = blocks;
        this.articles = articles;
        this.authors = authors;
        this.stampede = stampede;
    }

    @GetMapping("/front-page")
    List<Blocks.Teaser> frontPage() {
        return blocks.frontPage();
    }

    @GetMapping("/most-read")
    List<Blocks.Ranked> mostRead() {
        return blocks.mostRead();
    }

    @GetMapping("/articles/{id}")
    Blocks.Story story(@PathVariable long id) {
        return blocks.story(id);
    }

    @GetMapping("/authors/{id}")
    Blocks.AuthorBox author(@PathVariable long id) {
        return blocks.authorBox(id);
    }

    @PutMapping("/articles/{id}/headline")
    Blocks.Story changeHeadline(@PathVariable long id, @Valid @RequestBody Line headline) {
        articles.changeHeadline(id, headline.text());
        return blocks.story(id);
    }

    @PutMapping("/authors/{id}/name")
    Blocks.AuthorBox rename(@PathVariable long id, @Valid @RequestBody Line name) {
        authors.rename(id, name.text());
        return blocks.authorBox(id);
    }

    @PostMapping("/stampede")
    Stampede.Result stampede() {
        return stampede.run();
    }

    @ExceptionHandler
    ProblemDetail invalid(MethodArgumentNotValidException e) {
        return ProblemDetail.forStatusAndDetail(
                HttpStatus.BAD_REQUEST, e.getAllErrors().get(0).getDefaultMessage());
    }
}
