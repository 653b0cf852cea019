"""Values to draw from: sound, odd and broken ones alike. None is labelled, because etcd decides."""

from conformance.configuration import DATA_DIR, TLS_DIR


def _words(text: str) -> list[str]:
    return text.split()


_WHOLE_NUMBERS = [
    *_words("0 1 2 5 10 64 100 1000 5000 10000 100000 1048576 2147483648 4294967295 4294967296 8589934592"),
    *_words("-1 -100 +5 -0 0x10 0X1f 0b101 0o17 017 08 00 1_000 _1 1_ 1__0 0x_1 0x 1.0 1.5 1e3 8.589934592e+09"),
    *_words("8Gi 2G 100ms 10k ten true '5' 1,000 9223372036854775808 18446744073709551616"),
    *["", " 5", "5 ", "5\n", '"5"'],
]
_DURATIONS = [
    *_words("0 0s 1s 5s 10s 100ms 500ms 1m 5m 10m 1h 2h 1h30m 1.5h .5s 5.s 90m 250000us 250000µs +1m -1s -0 1m1m"),
    *_words("5 100 1d 1w 1H 5S 5sec 1min s . .s 1e3s 1_0s 0x1s 00 0.0 1h30 1h-5m PT5S 2562047h 2562048h never"),
    *["", "5 s", " 5s", "5s\n", '"5s"'],
]
_BOOLEANS = [*_words("true false") * 6, *_words("1 0 t f T F True False TRUE FALSE yes no on off tRue 2"), "", "true "]

BY_TYPE = {
    **dict.fromkeys(("int", "int64", "uint", "uint32", "uint64"), _WHOLE_NUMBERS),
    "duration": _DURATIONS,
    "bool": _BOOLEANS,
    "ignored": ["1", "true", "x", ""],
    "string": ["x", "", "two words"],
    "string-list": ["a", "a,b", "a, b", "*", "", ","],
}

CIPHERS = [
    *_words("TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256 TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256") * 4,
    *_words("TLS_ECDHE_RSA_WITH_AES_256_GCM_SHA384 TLS_ECDHE_ECDSA_WITH_AES_256_GCM_SHA384") * 2,
    *_words("TLS_ECDHE_RSA_WITH_CHACHA20_POLY1305 TLS_ECDHE_ECDSA_WITH_CHACHA20_POLY1305_SHA256"),
    *_words("TLS_ECDHE_ECDSA_WITH_CHACHA20_POLY1305 TLS_ECDHE_RSA_WITH_CHACHA20_POLY1305_SHA256"),
    *_words("TLS_AES_128_GCM_SHA256 TLS_AES_256_GCM_SHA384 TLS_CHACHA20_POLY1305_SHA256"),
    *_words("TLS_RSA_WITH_AES_128_GCM_SHA256 TLS_RSA_WITH_AES_256_CBC_SHA TLS_RSA_WITH_RC4_128_SHA"),
    *_words("TLS_ECDHE_RSA_WITH_3DES_EDE_CBC_SHA TLS_ECDHE_ECDSA_WITH_AES_128_CBC_SHA256"),
    *_words("TLS_ECDHE_RSA_WITH_AES_256_CBC_SHA384 TLS_DHE_RSA_WITH_AES_128_GCM_SHA256 ECDHE-RSA-AES128-GCM-SHA256"),
    *["tls_ecdhe_rsa_with_aes_128_gcm_sha256", " TLS_ECDHE_RSA_WITH_AES_256_GCM_SHA384", ""],
]

GATES = [
    *_words("CompactHashCheck InitialCorruptCheck LeaseCheckpoint LeaseCheckpointPersist SetMemberLocalAddr") * 2,
    *_words("StopGRPCServiceOnDefrag TxnModeWriteWithSharedBuffer FastLeaseKeepAlive PriorityRequest AllAlpha AllBeta"),
    *["initialcorruptcheck", "DistributedTracing", " LeaseCheckpoint ", ""],
]
GATE_STATES = [*["=true"] * 8, *["=false"] * 3, "=1", "= True", "=yes", "=", "", ":true"]

_KEY = f"{TLS_DIR}/server.key"
_AUTH_TOKENS = [
    *["simple", "simple", "", "Simple", "token", "jwt", "simple,", "simple,ttl=5m", "simple,ttl", ",a=b", "jwt,ttl=5m"],
    *[f"jwt,priv-key={_KEY},sign-method={method}" for method in ("RS256", "RS512", "PS256", "HS256", "rs256", "none")],
    *[f"jwt,priv-key={_KEY},sign-method=RS256,{more}" for more in ("ttl=10m", "ttl=10", "ttl=", "x=y", "x=y=z")],
    f"jwt,priv-key={_KEY},sign-method=RS256,sign-method=RS256",
    f"jwt,priv-key={_KEY}",
    f"jwt,priv-key={TLS_DIR}/missing.key,sign-method=RS256",
    f"jwt,pub-key={TLS_DIR}/server.crt,sign-method=RS256",
    f"jwt,pub-key={TLS_DIR}/server.crt,sign-method=HS256",
    f"jwt,pub-key={TLS_DIR}/missing.crt,priv-key={_KEY},sign-method=RS256",
    "jwt,sign-method=RS256",
]
_LOG = f"{DATA_DIR}/etcd.log"
_LOG_OUTPUTS = [
    *_words("default stderr stdout stderr,stdout stdout,stdout default,stderr default,default /dev/stdout etcd.log"),
    *[_LOG, _LOG, f"stderr,{_LOG}", f"default,{_LOG}", f"{_LOG},{DATA_DIR}/other.log", "", "stderr,", "stderr, stdout"],
    "systemd/journal,stderr",
]
_ROTATIONS = [
    *['{"maxsize": 10}', '{"MaxAge": 7, "compress": true}', "{}", '{"unknown": []}', '{"maxsize": null}', "null"],
    *['{"maxsize": "10"}', '{"maxsize": 1.5}', '{"compress": 1}', "{maxsize: 10}", "[]", "", "'{}'"],
]
_TLS_VERSIONS = [*["TLS1.2", "TLS1.3"] * 4, "", "TLS1.1", "tls1.2", "VersionTLS12", "1.3"]
_SAMPLING_RATES = _words("0 100 1000000 1000001 -1")


def _files(name: str) -> list[str]:
    """A file that suits the flag, under several spellings, or none. Its content is not the manifest's to know."""
    spellings = [f"{TLS_DIR}/{name}"] * 4 + [f"{TLS_DIR}//{name}", f"{TLS_DIR}/../tls/{name}", f"{TLS_DIR}/./{name}"]
    return [*spellings, f"{TLS_DIR}/missing.pem", f"/etc/certs/{name}", f"{TLS_DIR}/{name} ", TLS_DIR, ""]


BY_FLAG = {
    "name": ["etcd-0", "etcd-1", "default", "ETCD-0", "etcd-0 ", "", '"etcd-0"', "a=b", "a,b", "etcd 0"],
    "data-dir": [DATA_DIR, f"{DATA_DIR}/", f"{DATA_DIR}/data", f"{DATA_DIR}/a/b", "data", "/data", ""],
    "wal-dir": [f"{DATA_DIR}/wal", f"{DATA_DIR}/member/wal", "/wal", DATA_DIR, f"{DATA_DIR}/", ""],
    "heartbeat-interval": _words("0 10 50 100 150 200 201 250 500 1000 100ms 0x64 -100 0.5"),
    "election-timeout": _words("0 100 499 500 750 1000 1250 2500 5000 50001 60000 1s 1_000"),
    "initial-cluster-state": ["new", "new", "existing", "New", "", "join", "new "],
    "initial-cluster-token": ["etcd-cluster-1", "", '"quoted"', "two words", "123"],
    "auto-compaction-mode": [*["periodic", "revision"] * 3, "", "Periodic", "hourly"],
    "auto-compaction-retention": ["", " 1", *_words("0 1 24 1000 +1 01 1h 5m 72h 1h30m 1d 1.5 -1 0x10 1_000 1e3")],
    "auth-token": _AUTH_TOKENS,
    "cors": ["*", "", "http://a.test:80", "https://a.test", "a.test", "*,http://a.test:80", "http://a:1,http://b:2/"],
    "metrics": ["basic", "extensive", "all", ""],
    "log-level": ["", *_words("debug info warn error dpanic panic fatal warning WARNING INFO Info WARN trace notice")],
    "log-format": ["json", "console", "", "text", "JSON"],
    "logger": ["zap", "zap", "capnslog", "", "Zap", "logrus"],
    "log-outputs": _LOG_OUTPUTS,
    "log-output": _LOG_OUTPUTS,
    "log-package-levels": ["etcdserver=WARNING", "etcdmain=DEBUG,etcdserver=INFO", "etcdserver=loud", "DEBUG", ""],
    "log-rotation-config-json": _ROTATIONS,
    "tls-min-version": _TLS_VERSIONS,
    "tls-max-version": _TLS_VERSIONS,
    "self-signed-cert-validity": ["0", "1", "10", "1y"],
    "proxy": ["off", "off", "false", ""],
    "discovery-fallback": ["exit", "proxy", "none", ""],
    "discovery": ["http://discovery.test:80/token", ""],
    "discovery-proxy": ["http://proxy.test:3128", ""],
    "discovery-srv": ["etcd.test", ""],
    "discovery-endpoints": ["http://discovery.test:2379", "", ","],
    "v2-deprecation": ["", *_words("not-yet write-only write-only-skip-check write-only-drop-data gone gone,gone yes")],
    "backend-bbolt-freelist-type": ["map", "array", "hashmap", ""],
    "experimental-enable-v2v3": ["/v2", ""],
    "distributed-tracing-address": ["localhost:4317", ""],
    "experimental-distributed-tracing-address": ["localhost:4317", ""],
    "distributed-tracing-sampling-rate": _SAMPLING_RATES,
    "experimental-distributed-tracing-sampling-rate": _SAMPLING_RATES,
    **dict.fromkeys(("cert-file", "client-cert-file"), _files("server.crt")),
    **dict.fromkeys(("key-file", "client-key-file"), _files("server.key")),
    **dict.fromkeys(("peer-cert-file", "peer-client-cert-file"), _files("peer.crt")),
    **dict.fromkeys(("peer-key-file", "peer-client-key-file"), _files("peer.key")),
    **dict.fromkeys(("trusted-ca-file", "peer-trusted-ca-file", "ca-file", "peer-ca-file"), _files("ca.crt")),
    **dict.fromkeys(("client-crl-file", "peer-crl-file"), (f"{TLS_DIR}/missing.crl", "")),
}

# Each is filled from the scheme, host and port of a sound URL.
URL_SHAPES = [
    *["{s}://{h}:{p}", " {s}://{h}:{p}", "{s}://{h}:{p} ", "{s}://{h}:{p}\n", "{S}://{h}:{p}", "{s}://{h}:0{p}"],
    *["{s}://{h}:{p}/", "{s}://{h}:{p}/v3", "{s}://{h}:{p}?a=b", "{s}://{h}:{p}?", "{s}://{h}:{p}#top"],
    *["{s}://user:word@{h}:{p}", "{s}://{h}", "{s}://{h}:", "{s}://:{p}", "{s}://{h}:99999", "{s}://{h}:client"],
    *["{h}:{p}", "//{h}:{p}", "{s}:{h}:{p}", "{s}:/{h}:{p}", "{s}//{h}:{p}", "tcp://{h}:{p}", "{s}://{s}://{h}:{p}"],
    *["{s}://{h}:{p},", ",{s}://{h}:{p}", "{s}://{h}:{p},{s}://{h}:{p}", "{s}://{h}:{p} {s}://{h}:1{p}"],
    *["{s}://{h}:{p}, {s}://{h}:1{p}", "{s}://{h}:{p};{s}://{h}:1{p}", '"{s}://{h}:{p}"', "[{s}://{h}:{p}]", ""],
    *["{s}://{h} :{p}", "{s}://{h}:{p}:{p}", "{s}://{h}:-1", "{s}://${{HOST}}:{p}", "{s}://{h}:${{PORT}}"],
    *["{s}://{h}%20:{p}", "{s}://{h}:{p}#%zz", "{s}://<host>:{p}", "{s}://{{{{host}}}}:{p}", "{s}://::1:{p}"],
    *["unix://localhost:{p}", "unix://etcd{p}.sock", "unix:///tmp/etcd{p}.sock", "unixs://localhost:{p}"],
]
LISTEN_HOSTS = [
    *_words("0.0.0.0 127.0.0.1 127.0.10.1 10.0.0.10 localhost [::] [::1]") * 3,
    *_words(
        "etcd-0 etcd-0.etcd.test LOCALHOST localhost. * 0 127.1 127.0.0.01 0.0.0.256 [::ffff:127.0.0.1] [::1%25lo]"
    ),
]
ADVERTISED_HOSTS = _words("127.0.10.1 10.0.0.10 localhost 0.0.0.0 etcd-0 etcd-0.etcd.test nowhere.test a_b [::1] *")
PORTS = [*_words("2379 2380 2381") * 2, "2382", "4001", "0"]

# Written into the config file as they stand, under any key.
YAML_VALUES = [
    *_words("null ~ true yes off y 0 1 5 -1 010 0x10 1_000 1.0 1.5 1e3 8.589934592e+09 5000000000 1e30 .inf 1:30"),
    *_words("5s '5' 'true' '' [] [a] [1] {} {a:b} 2024-01-01 text"),
    *["", "[stderr, null]", "{a: b}", "!!str 5"],
]
