//! Each subject's functions, with the edges where Go and Rust part ways.

use crate::jmespath::tests::{check, evaluate};

#[test]
fn standard() {
    check(
        r#"
        [abs(`-2`), ceil(`1.2`), floor(`-1.2`), avg(d), length('hé'), length(a)] => [2,2,-2,2,2,2]
        [contains(l, `{"x":1}`), contains('1', `1`), starts_with(s, 't'), ends_with(s, 'x')] => [true,false,true,false]
        [max(d), min(['b', 'a']), max(`[]`), sort(['b', 'B'])] => [4,"a",null,["B","b"]]
        [max_by(l[?x], &x).x, min_by(l[?x], &x).x, sort_by(d, &modulo(@, `2`))] => [3,1,[0,2,4,1,3]]
        sort_by(l, &x) => error: error in sort_by comparison
        [merge(a, {b: s}), values(a), reverse('ab'), to_array(s)] => [{"b":"t","n":null},[1,null],"ba",["t"]]
        merge(a, z) => error: Invalid type for: <nil>, expected: []jmespath.JpType{"object"}
        [to_number('1e2'), to_number(' 1'), to_number('1e999'), to_number('1_0'), to_number('1_')] => [100,null,null,10,null]
        to_string({b: '<', a: `1.0`}) => "{\"a\":1,\"b\":\"\\u003c\"}"
        to_string(avg(`[]`)) => error: json: unsupported value: NaN
        "#,
    );
}

#[test]
fn values_that_json_lacks() {
    check(
        r#"
        compare('a', 'b') | abs(@) => error: Invalid type for: -1, expected: []jmespath.JpType{"number"}
        add(compare('a', 'b'), `1`) => error: JMESPath function 'add': invalid operand
        to_number(compare('a', 'b')) => error: unknown type
        max_by(['a', 'b'], &compare(@, 'b')) => error: invalid type, must be number of string
        compare('a', 'b') | [@ == `-1`, contains([`-1`], @), to_string([@]), {n: @}] => [false,false,"[-1]",{"n":-1}]
        base64_decode('/+KCYQ==') | [base64_encode(join('', [@, 'a'])), length(@), @] => ["/+KCYWE=",4,"���a"]
        [base64_decode('/w==') == base64_decode('/g=='), md5(base64_decode('/w=='))] => [false,"00594fd4f42ba43fc1ca0427a0576295"]
        [multiply(`-1`, `0`), to_string(ceil(`-0.5`)), avg([`-0.0`]), divide(`0`, `-2`) == `0`] => [-0,"-0",0,true]
        "#,
    );
}

#[test]
fn strings_and_collections() {
    check(
        r#"
        [compare('a', 'b'), equal_fold('ſ', 'S'), to_upper('ßa'), to_lower('ΑΣ')] => [-1,true,"ßA","ασ"]
        [replace('aaa', 'a', 'b', `2`), replace_all('ab', '', '.'), trim('-a-', '+-')] => ["bba",".a.b.","a"]
        [split('é1', ''), split('', ''), split('', ','), truncate('éa', `1.9`)] => [["é","1"],[],[""],"é"]
        map(&path_canonicalize(@), ['/../a//b/', 'a/..', '../../a', '']) => ["/a/b",".","../../a",""]
        to_boolean('no') => error: JMESPath function 'to_boolean': lowercase argument must be 'true' or 'false' (provided: 'no')
        items({b: s, a: s}, 'k', 'v') => [{"k":"a","v":"t"},{"k":"b","v":"t"}]
        [lookup(a, 'z'), lookup(d, `1`), lookup(d, `-1`), label_match({b: `1`}, a)] => [null,1,null,true]
        lookup(a, `1`) => error: JMESPath function 'lookup': argument #2 is not of type String
        object_from_lists([s, `16777217`], [s]) => {"t":"t","16777216":null}
        "#,
    );
}

#[test]
fn encodings_and_addresses() {
    check(
        r#"
        [base64_encode('é'), base64_decode(`"w6\nl="`), md5('')] => ["w6k=","é","d41d8cd98f00b204e9800998ecf8427e"]
        base64_decode('YQ') => error: illegal base64 data at input byte 0
        [truncate(sha1(''), `8`), truncate(sha256(''), `8`)] => ["da39a3ee","e3b0c442"]
        [parse_json('[1]'), parse_yaml('a: on')] => [[1],{"a":true}]
        image_normalize('redis') => "docker.io/redis:latest"
        map(&is_external_url(@), ['//10.1.1.1', 'a://[fd00::1]:1', 'a://localhost', '//192.0.2.1']) => [false,false,false,true]
        "#,
    );
    let undecided = evaluate("[is_external_url('https://web.example')][]").unwrap_err();
    assert!(undecided.to_string().contains("needs a DNS lookup"));
}

#[test]
fn patterns() {
    check(
        r#"
        [pattern_match('1?', `12`), regex_match('^\d$', `7`), regex_match(s, 'x')] => [true,true,false]
        [regex_replace_all('(.)-', 'a-', '$1$1'), regex_replace_all_literal('a', 'a', '$1')] => ["aa","$1"]
        regex_match('(', s) => error: error parsing regexp: missing closing ): `(`
        [semver_compare('1.5.0', '1.x'), semver_compare('v9.0.0', '<1.0.0')] => [true,true]
        regex_match('^id-[a-c0-9]{8}(x|yz)?$', random('id-[a-c0-9]{8}(x|yz)?')) => true
        random('[a-z]{20}') == random('[a-z]{20}') => false
        random('\d') => error: error parsing regexp: invalid escape sequence: `\d`
        "#,
    );
}

#[test]
fn arithmetic() {
    check(
        r#"
        [add(`1`, `0.5`), add('1Gi', '512Mi'), add('1h', '1s'), sum(['1', '5m'])] => [1.5,"1536Mi","1h0m1s","1005m"]
        add('1h', '30m') => error: JMESPath function 'add': Types mismatch
        subtract(z, `1`) => error: JMESPath function 'subtract': invalid operand
        [multiply(`0.7`, '1Ki'), multiply('1h', `0.5`)] => ["716800m","30m0s"]
        [divide('1', `2`), divide('1.0', `2`), divide('1k', `3`), divide('1.5Ki', `7`)] => ["0","500m","333","219428571428n"]
        [divide('700m', '100m'), divide('1h', '1s')] => [7,3600]
        divide('1', `0`) => error: JMESPath function 'divide': Zero divisor passed
        [modulo(`-7`, `2`), modulo('5Ki', '3Ki'), round(`-2.5`, `0`)] => [-1,"2Ki",-3]
        [round(`3600`, `80`), round(`0.1`, `80`)] => [3600,0.1]
        multiply('2000000h', `2`) => error: JMESPath function 'multiply': the result is out of range
        "#,
    );
}

#[test]
fn times() {
    check(
        r#"
        [time_now(), time_since('2006', '2026', '')] => ["2026-03-04T05:06:07Z","1493h6m7.5s"]
        time_add('2026-01-01T00:00:00+01:00', '-1s') => "2025-12-31T23:59:59+01:00"
        time_utc('2026-01-01T00:00:00+01:00') | [@, time_to_cron(@)] => ["2025-12-31T23:00:00Z","0 23 31 12 3"]
        time_truncate(time_now_utc(), '168h') => "2026-03-02T00:00:00Z"
        time_diff('0001-01-01T00:00:00Z', time_now()) => "2562047h47m16.854775807s"
        time_now() | [time_after(@, @), time_before(@, time_add(@, '1s')), time_between(@, @, @)] => [false,true,false]
        time_parse('1', '86400') => "1970-01-02T00:00:00Z"
        "#,
    );
}
