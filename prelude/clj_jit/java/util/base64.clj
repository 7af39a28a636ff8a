;; The streams of Base64.

(defn- encoding-stream
  "The stream that writes what it is given to out, encoded, when it is closed."
  [encoder ^java.io.OutputStream out]
  (let [pending (java.io.ByteArrayOutputStream.)
        open?   (atom true)]
    (proxy [java.io.OutputStream] []
      (write
        ([b] (if (number? b) (.write pending (int b)) (.write pending b 0 (count b))))
        ([bytes start n] (.write pending bytes start n)))
      (close []
        (when (compare-and-set! open? true false)
          (with-open [out out]
            (.write out ^bytes (.encode encoder (.toByteArray pending)))))))))

(defn- decoding-stream
  "The stream of the bytes that in holds encoded. It reads all of in when it is first read."
  [decoder ^java.io.InputStream in]
  (let [decoded (delay (try (java.io.ByteArrayInputStream. (.decode decoder (.readAllBytes in)))
                            (catch IllegalArgumentException fault (throw (java.io.IOException. (ex-message fault))))))]
    (proxy [java.io.InputStream] []
      (read
        ([] (.read @decoded))
        ([bytes] (.read @decoded bytes))
        ([bytes start n] (.read @decoded bytes start n)))
      (close [] (.close in)))))

(defmembers java.util.Base64$Encoder
  (.wrap [encoder out] (encoding-stream encoder (required out))))

(defmembers java.util.Base64$Decoder
  (.wrap [decoder in] (decoding-stream decoder (required in))))
