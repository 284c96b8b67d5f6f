package io.tagcache.internal.aspect.model;

import io.tagcache.internal.aspect.expression.CallExpression;
import io.tagcache.internal.aspect.expression.Expressions;
import io.tagcache.internal.aspect.expression.Mistake;
import io.tagcache.internal.aspect.expression.Variables;
import io.tagcache.internal.aspect.invoke.BatchArgument;
import io.tagcache.internal.aspect.invoke.KeyRule;
import io.tagcache.internal.aspect.invoke.MethodPlan;
import io.tagcache.internal.aspect.invoke.Operation;
import io.tagcache.internal.aspect.invoke.ProblemLog;
import io.tagcache.internal.aspect.invoke.ReturnAdapter;
import io.tagcache.internal.aspect.invoke.ReturnTypeCheck;
import io.tagcache.internal.aspect.invoke.TagTemplates;
import io.tagcache.internal.core.DefaultTagCache;
import io.tagcache.internal.core.DefaultTagCacheManager;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.core.ResolvableType;
import org.springframework.util.ClassUtils;

/**
 * {@code @CacheTagged} alone on a method: one operation that reads, for the whole call or for each element of a batch.
 */
final class TaggedRead {

    private final BeanMethod method;
    private final Tagging tagging;
    private final ReturnAdapter adapter;
    private final Infrastructure infrastructure;
    private final @Nullable BatchArgument batch;
    private final boolean hasOwnCache;
    private final @Nullable CallExpression key;
    private final @Nullable CallExpression condition;
    private final @Nullable CallExpression unless;
    private final TagTemplates tags;
    private final CacheUse use;

    TaggedRead(MethodName name, Tagging tagging, ReturnAdapter adapter, Infrastructure infrastructure) {
        this.method = name.method();
        this.tagging = tagging;
        this.adapter = adapter;
        this.infrastructure = infrastructure;
        this.hasOwnCache = tagging.cache().isEmpty();

        Expressions expressions = infrastructure.expressions();
        Variables arguments = tagging.arguments();
        BatchArgument batch =
                BatchArgument.of(tagging.attribute("keys"), method::parameterType, arguments, adapter, expressions);
        Variables before = batch == null ? arguments : arguments.withKey(batch.elementType());
        ResolvableType valueType = batch == null ? adapter.valueType() : batch.valueType();
        Variables after = before.withResult(ReturnAdapter.withoutOptional(valueType));
        this.batch = batch;
        this.key = expressions.parse("key", tagging.attribute("key"), before);
        this.condition = expressions.parse("condition", tagging.attribute("condition"), arguments);
        this.unless = expressions.parse("unless", tagging.attribute("unless"), after);
        this.tags = tagging.tags(after);
        if (batch != null && key != null && !key.usesKey()) {
            throw new Mistake("its 'key' is the same for all elements of the batch", "Use #key in it, or remove it.");
        }

        CacheUse.Keys keys = key == null
                ? CacheUse.Keys.METHOD_AND_ARGUMENTS
                : key.argument() >= 0 ? CacheUse.Keys.PLAIN : CacheUse.Keys.COMPUTED;
        KeyRule byDefault = hasOwnCache ? KeyRule.ARGUMENTS : KeyRule.methodAndArguments(name.inKey());
        this.use = new CacheUse(
                method,
                hasOwnCache ? name.cache() : tagging.cache(),
                keys,
                batch != null,
                key == null ? new CacheUse.DefaultKey(byDefault, argumentTypes(method, batch)) : null,
                tagging,
                valueType);
    }

    private static List<Class<?>> argumentTypes(BeanMethod method, @Nullable BatchArgument batch) {
        List<Class<?>> types = new ArrayList<>();
        for (int i = 0; i < method.parameterCount(); i++) {
            ResolvableType type = batch != null && batch.index() == i ? batch.elementType() : method.parameterType(i);
            types.add(ClassUtils.resolvePrimitiveIfNecessary(type.toClass()));
        }
        return types;
    }

    CacheUse use() {
        return use;
    }

    MethodInterceptor interceptor() {
        DefaultTagCacheManager manager = infrastructure.managerAllowing(use.valueType());
        ReturnTypeCheck fit = batch == null
                ? CacheUse.fitFor(adapter, List.of(use), infrastructure)
                : new ReturnTypeCheck(use.valueType(), false);
        DefaultTagCache cache = manager.getCache(use.cache());
        if (hasOwnCache) {
            cache.core().scopes().belongToApplication();
        }
        Operation read = Operation.read(cache, keyRule(), condition, unless);
        MethodPlan plan = new MethodPlan(
                manager,
                adapter,
                List.of(read),
                false,
                tags,
                tagging.scopes(tags),
                fit,
                tagging.policy(fit, true, key != null || (batch != null && !hasOwnCache)),
                new ProblemLog(method.toString(), null));
        return batch == null ? plan.interceptor(MethodInvocation::proceed) : plan.batchInterceptor(batch);
    }

    private KeyRule keyRule() {
        if (batch != null
                && !hasOwnCache
                && (key == null || tagging.attribute("key").equals("#key"))) {
            use.singles(infrastructure)
                    .filter(single -> argumentTypes(single.method(), null).equals(argumentTypes(method, batch)))
                    .forEach(use::requireSameTags);
        }
        CacheUse.DefaultKey byDefault = use.key();
        if (byDefault == null) {
            CallExpression expression = Objects.requireNonNull(key);
            return KeyRule.of(expression, expression::evaluate);
        }
        return batch == null
                ? byDefault.rule()
                : batch.forElement(hasOwnCache ? byDefault.rule() : use.sharedKey(infrastructure));
    }
}
