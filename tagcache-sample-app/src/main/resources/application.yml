spring:
  application.name: news
  main.banner-mode: off

server:
  address: 127.0.0.1
  error.include-message: always
  servlet.session.tracking-modes: cookie

# The database starts afresh with each run, so the cache must too. A real application keeps the default prefix.
tagcache.key-prefix: news-${random.uuid}

# These tables are left to named tags, so that the page can show both kinds.
tagcache.jdbc.ignored-tables: article, author, node

management:
  endpoints.web.exposure.include: health, metrics, caches, tagcache
  endpoint.health.show-details: always
  # Redis is only the cache here, so the site is up without it.
  health.redis.enabled: false

news.query-delay: 50ms
