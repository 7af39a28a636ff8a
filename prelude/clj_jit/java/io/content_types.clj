;; The media type that a file's name suggests.

(defn- by-extension [types-and-extensions]
  (into {} (for [[media-type extensions] types-and-extensions extension (re-seq #"\S+" extensions)] [extension media-type])))

(def ^:private known-content-types
  "What a JDK answers, whatever the system."
  (delay (by-extension
          {"application/bz2" "bz2" "application/gzip" "gz" "application/java-archive" "jar"
           "application/json" "cwl.json json sarif-external-properties.json sarif.json spdx.json syft.json tm.json"
           "application/msword" "doc" "application/octet-stream" "a arc bin dump exe hqx o pcf.z z"
           "application/oda" "oda" "application/pdf" "pdf" "application/postscript" "ai eps ps"
           "application/rtf" "rtf" "application/vnd.ms-excel" "xls" "application/vnd.ms-powerpoint" "ppt"
           "application/vnd.oasis.opendocument.presentation" "odp"
           "application/vnd.oasis.opendocument.spreadsheet" "ods" "application/vnd.oasis.opendocument.text" "odt"
           "application/vnd.openxmlformats-officedocument.presentationml.presentation" "pptx"
           "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet" "xlsx"
           "application/vnd.openxmlformats-officedocument.wordprocessingml.document" "docx"
           "application/vnd.rar" "rar" "application/wasm" "wasm" "application/x-7z-compressed" "7z"
           "application/x-bcpio" "bcpio" "application/x-cpio" "cpio" "application/x-dvi" "dvi"
           "application/x-gtar" "gtar" "application/x-hdf" "hdf" "application/x-latex" "latex"
           "application/x-netcdf" "cdf nc" "application/x-shar" "sh shar" "application/x-sv4cpio" "sv4cpio"
           "application/x-sv4crc" "sv4crc" "application/x-tar" "gpkg.tar tar" "application/x-tex" "tex"
           "application/x-texinfo" "texi texinfo" "application/x-troff" "roff t tr" "application/x-troff-man" "man"
           "application/x-troff-me" "me" "application/x-troff-ms" "ms" "application/x-troff-msvideo" "avi"
           "application/x-ustar" "ustar" "application/x-wais-source" "src wsrc" "application/xml" "xml"
           "application/zip" "zip" "audio/aac" "aac" "audio/basic" "au snd" "audio/flac" "flac" "audio/mp4" "m4a"
           "audio/mpeg" "mp2 mp3" "audio/ogg" "oga ogg opus spx" "audio/x-aiff" "aif aifc aiff" "audio/x-wav" "wav"
           "image/bmp" "bmp" "image/gif" "gif" "image/ief" "ief" "image/jpeg" "jfif jpe jpeg jpg" "image/png" "png"
           "image/svg+xml" "svg svgz" "image/tiff" "tif tiff" "image/vnd.fpx" "fpix fpx" "image/webp" "webp"
           "image/x-cmu-rast" "ras" "image/x-portable-anymap" "pnm" "image/x-portable-bitmap" "pbm"
           "image/x-portable-graymap" "pgm" "image/x-portable-pixmap" "ppm" "image/x-rgb" "rgb"
           "image/x-xbitmap" "xbm xpm" "image/x-xwindowdump" "xwd" "message/rfc822" "mime" "text/css" "css"
           "text/csv" "csv" "text/html" "htm html" "text/javascript" "js" "text/markdown" "markdown md"
           "text/plain" "adoc c c++ cc el h java php pl py text txt" "text/tab-separated-values" "tsv"
           "text/x-setext" "etx" "video/mp4" "m4v mp4" "video/mpeg" "mpe mpeg mpg" "video/ogg" "ogv"
           "video/quicktime" "mov qt" "video/webm" "webm" "video/x-sgi-movie" "movie mv"})))

(def ^:private system-content-types
  (delay (let [table (java.io.File. "/etc/mime.types")]
           (by-extension (when (.canRead table) (reverse (map rest (re-seq #"(?m)^([^#\s]+)[ \t]+(.*)" (slurp table)))))))))

(defn- content-type-among [types file-name]
  (get @types (some-> (re-find #"\.([^./]+)$" file-name) peek clojure.string/lower-case)))
