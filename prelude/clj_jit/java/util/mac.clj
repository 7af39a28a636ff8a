;; Mac, which is HMAC as RFC 2104 defines it, and its keys.

(defclass javax.crypto.spec.SecretKeySpec [secret algorithm]
  (new
    ([bytes algorithm]
     (cond
       (or (nil? bytes) (nil? algorithm)) (throw (IllegalArgumentException. "Missing argument"))
       (empty? bytes)                     (throw (IllegalArgumentException. "Empty key"))
       :else                              (new javax.crypto.spec.SecretKeySpec (aclone bytes) algorithm)))
    ([bytes start n algorithm]
     ((rt/member javax.crypto.spec.SecretKeySpec "new" nil) (array-part bytes start n) algorithm)))
  (.getAlgorithm [_] algorithm)
  (.getFormat [_] "RAW")
  (.getEncoded [_] (aclone secret))
  (.hashCode [_] (bit-xor (java.util.Arrays/hashCode secret) (.hashCode (.toLowerCase algorithm))))
  (.equals [_ other]
    (and (instance? javax.crypto.SecretKey other)
         (.equalsIgnoreCase algorithm (.getAlgorithm other))
         (java.security.MessageDigest/isEqual secret (.getEncoded other)))))

(defn- keyed-digests
  "The inner and outer digests of HMAC, each having taken its padded key."
  [digest-name secret]
  (let [fresh  #(java.security.MessageDigest/getInstance digest-name)
        block  (if (re-find #"384|512" digest-name) 128 64)
        secret (java.util.Arrays/copyOf (if (< block (count secret)) (.digest (fresh) secret) secret) block)
        padded (fn [pad] (doto (fresh) (.update (byte-array (map #(bit-xor % pad) secret)))))]
    {:inner (padded 0x36) :outer (padded 0x5c)}))

(defn- running-digest [state]
  (or (:running @state) (throw (IllegalStateException. "MAC not initialized"))))

(defclass javax.crypto.Mac [algorithm digest-name state]
  (getInstance [algorithm]
    (if-let [[_ digest-name] (re-matches #"(?i)Hmac(MD5|SHA(?:1|224|256|384|512|512/224|512/256))" algorithm)]
      (new javax.crypto.Mac algorithm digest-name (volatile! nil))
      (throw (java.security.NoSuchAlgorithmException. (str "Algorithm " algorithm " not available")))))
  (.getAlgorithm [_] algorithm)
  (.getMacLength [_] (.getDigestLength (java.security.MessageDigest/getInstance digest-name)))
  (.init [this key]
    (when-not (instance? javax.crypto.SecretKey key)
      (throw (java.security.InvalidKeyException. "Secret key expected")))
    (vreset! state (keyed-digests digest-name (.getEncoded key)))
    (.reset this))
  (.reset [_] (vswap! state #(assoc % :running (some-> (:inner %) .clone))))
  (.clone [_] (new javax.crypto.Mac algorithm digest-name (volatile! (update @state :running #(some-> % .clone)))))
  (.update
    ([_ input] (let [digest (running-digest state)] (some->> input (.update digest))))
    ([_ bytes start n] (.update (running-digest state) bytes start n)))
  (.doFinal
    ([this]
     (let [inner (.digest (running-digest state))]
       (.reset this)
       (.digest (.clone (:outer @state)) inner)))
    ([this bytes] (.update this bytes) (.doFinal this))
    ([this out at]
     (when (< (- (count out) at) (.getMacLength this))
       (throw (javax.crypto.ShortBufferException. "Cannot store MAC in output buffer")))
     (System/arraycopy (.doFinal this) 0 out at (.getMacLength this)))))
