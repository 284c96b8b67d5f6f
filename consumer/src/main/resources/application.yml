spring:
  main.banner-mode: "off"
  data.redis:
    host: 127.0.0.1
    # No default, so that this never reaches a Redis that it did not start.
    port: ${SHOP_REDIS_PORT}

server:
  address: 127.0.0.1
  port: 0

management:
  endpoints.web.exposure.include: caches, health, metrics, tagcache
  endpoint.health.show-components: always

tagcache:
  redis.timeout: 10s
  caches:
    # With no near copy, a hit shows that the entry went through Redis.
    shop.prices:
      near.enabled: false
