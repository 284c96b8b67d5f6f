package io.tagcache.jdbc.internal.rules;

import io.tagcache.jdbc.internal.parse.Node;
import io.tagcache.jdbc.internal.parse.Nodes;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;

/** What is known of the databases' own words and functions. */
final class Builtins {

    /** Words that are no columns, unless a table has such a column. */
    static final Set<String> KEYWORDS = Nodes.words("""
            and or not xor in is isnull notnull like ilike rlike regexp similar to escape between symmetric case when then else end
            as asc desc nulls first last distinct from for all any some exists unknown default collate at time zone interval
            year month week day hour minute second quarter epoch dow doy date timestamp both leading trailing div mod binary
            array row rows range over partition by order filter where within group using on separator with without precision
            varying unbounded preceding following current fn d t ts against boolean mode natural language values value
            current_date current_time current_timestamp localtime localtimestamp current_user session_user current_schema""");

    static final Set<String> AGGREGATES = Nodes.words("""
            count sum avg min max every bool_and bool_or bit_and bit_or bit_xor array_agg string_agg group_concat listagg
            json_agg jsonb_agg json_object_agg jsonb_object_agg json_arrayagg json_objectagg std stddev stddev_pop stddev_samp
            variance var_pop var_samp median mode percentile_cont percentile_disc any_value corr covar_pop covar_samp st_collect
            rank dense_rank percent_rank cume_dist count_big xmlagg""");

    /** Words that stand before a parenthesis and are no calls, and functions of their arguments or of the session's settings. */
    private static final Set<String> HARMLESS = Nodes.words("""
            select join lateral having union intersect except limit offset fetch next only set into returning return if elsif
            elseif while until loop do conflict key index top materialized rollup cube sets grouping match query perform of
            char character varchar varchar2 nchar nvarchar numeric number decimal dec float double int integer bigint smallint
            tinyint bit varbinary datetime timestamptz enum
            cast convert try_cast treat coalesce nullif ifnull nvl nvl2 decode iif greatest least casewhen
            lower upper lcase ucase initcap length len char_length character_length octet_length bit_length lengthb concat
            concat_ws substr substring substring_index mid left right trim ltrim rtrim btrim lpad rpad replace insert overlay
            repeat reverse space translate position locate instr charindex strpos ascii chr ord hex unhex bin oct conv format
            field elt find_in_set make_set strcmp soundex quote split_part starts_with unaccent to_base64 from_base64 rawtohex hextoraw
            regexp_like regexp_replace regexp_substr regexp_instr weight_string natural_sort_key charset collation
            md5 sha sha1 sha2 crc32 hash aes_encrypt aes_decrypt compress uncompress bin_to_uuid uuid_to_bin
            inet_aton inet_ntoa inet6_aton inet6_ntoa
            abs sign ceil ceiling floor round trunc truncate power pow sqrt exp ln log log2 log10 pi sin cos tan cot asin acos atan
            atan2 degrees radians bitand bitor bitxor bitnot bit_count width_bucket
            extract date_trunc date_part datepart date_add date_sub adddate subdate addtime subtime dateadd datediff timediff
            timestampadd timestampdiff date_format time_format formatdatetime parsedatetime str_to_date to_char to_date to_number
            to_timestamp from_unixtime unix_timestamp convert_tz dayname monthname dayofweek dayofmonth dayofyear day_of_week
            day_of_month day_of_year iso_week iso_year iso_day_of_week weekday weekofyear yearweek last_day to_days from_days
            to_seconds time_to_sec sec_to_time makedate maketime microsecond add_months months_between age
            row_number ntile lag lead first_value last_value nth_value
            json json_object json_array json_extract json_value json_query json_exists json_unquote json_quote json_contains
            json_contains_path json_overlaps json_keys json_length json_depth json_type json_valid json_search json_set json_insert
            json_replace json_remove json_merge json_merge_patch json_merge_preserve json_array_append json_array_insert
            json_compact json_table columns xmlelement xmlforest xmlattributes xmlparse xmlserialize
            unnest cardinality array_length array_contains array_get array_cat array_append array_slice system_range generate_series
            point polygon st_x st_y st_distance st_distance_sphere st_contains st_within st_intersects st_astext st_geomfromtext
            st_asgeojson st_srid mbrcontains similarity word_similarity crosstab_hash
            version h2version database schema user current_database current_schemas current_catalog current_role system_user
            current_setting db_name schema_name sleep pg_sleep pg_sleep_for pg_typeof pg_column_size pg_size_pretty""");

    /** MySQL's families of functions for geometry and JSON, which its catalogue does not list. */
    private static final Pattern HARMLESS_FAMILIES = Pattern.compile("(st_|mbr|json_)\\w+");

    /** The words and functions whose value depends on the time, or on chance. */
    static final Set<String> CLOCK_WORDS = Nodes.words("""
            current_date current_time current_timestamp localtime localtimestamp sysdate systimestamp utc_date utc_time utc_timestamp""");

    private static final Set<String> CLOCK_FUNCTIONS = Nodes.words("""
            now curdate curtime getdate getutcdate sysdatetime sysutcdatetime clock_timestamp statement_timestamp
            transaction_timestamp timeofday random rand random_normal random_bytes secure_rand random_uuid uuid uuid_short sys_guid
            newid gen_random_uuid gen_random_bytes gen_salt uuidv4 uuidv7 uuid_generate_v1 uuid_generate_v1mc uuid_generate_v4
            pgp_sym_encrypt pgp_pub_encrypt""");

    /** Functions that change no table, and whose value no tag follows. */
    private static final Pattern UNFOLLOWED = Pattern.compile(
            "nextval|currval|lastval|setval|last_insert_id|identity|scope_identity|row_count|found_rows|connection_id|session_id"
                    + "|lock_mode|lock_timeout|is_free_lock|is_used_lock|release_lock|release_all_locks|load_file|file_read|csvread"
                    + "|set_config|lo_get|loread|lo_open|lo_close|lo_lseek(64)?|lo_tell(64)?|has_\\w+_privilege|to_reg\\w+|(obj|col)_description"
                    + "|txid_\\w+|pg_\\w+|\\w+_to_xml\\w*|ts_stat");

    private static final Pattern LOCKING = Pattern.compile("get_lock|pg_(try_)?advisory_(xact_)?lock(_shared)?");

    /** Functions that write where no statement here shows, and outside the transaction or its tables. */
    private static final Pattern WRITING =
            Pattern.compile("dblink\\w*|lo_(put|unlink|truncate(64)?|import)|lowrite|link_schema|csvwrite");

    private Builtins() {}

    /** What a call does. */
    enum Behaviour {
        HARMLESS,
        CLOCK,
        UNFOLLOWED,
        LOCKS,
        WRITES,
        UNKNOWN
    }

    static boolean isOfHarmlessFamily(String function) {
        return HARMLESS_FAMILIES.matcher(function).matches();
    }

    static Behaviour of(String function, List<Node> arguments) {
        if (CLOCK_FUNCTIONS.contains(function)
                || CLOCK_WORDS.contains(function)
                || (function.equals("unix_timestamp") && arguments.isEmpty())
                || (function.equals("age") && Nodes.indexOf(arguments, ",") < 0)) {
            return Behaviour.CLOCK;
        } else if (HARMLESS.contains(function) || KEYWORDS.contains(function) || AGGREGATES.contains(function)) {
            return Behaviour.HARMLESS;
        } else if (LOCKING.matcher(function).matches()) {
            return Behaviour.LOCKS;
        } else if (WRITING.matcher(function).matches()) {
            return Behaviour.WRITES;
        }
        return UNFOLLOWED.matcher(function).matches() ? Behaviour.UNFOLLOWED : Behaviour.UNKNOWN;
    }
}
