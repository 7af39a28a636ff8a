//! `java.net`: addresses as text. Nothing here opens a connection.

pub(crate) mod encoding;
pub(crate) mod uri;

use clj_runtime::classes::{COMPARABLE, EXCEPTION, IO_EXCEPTION, OBJECT, SERIALIZABLE};

clj_runtime::classes! { pub(crate) static CLASSES;
    class URI = "java.net.URI": OBJECT, COMPARABLE, SERIALIZABLE;
    class URL = "java.net.URL": OBJECT, SERIALIZABLE;
    class URL_ENCODER = "java.net.URLEncoder": OBJECT;
    class URL_DECODER = "java.net.URLDecoder": OBJECT;
    class URI_SYNTAX_EXCEPTION = "java.net.URISyntaxException": EXCEPTION;
    class MALFORMED_URL_EXCEPTION = "java.net.MalformedURLException": IO_EXCEPTION;
}
