;; The streams that feed a MessageDigest, and the one provider, which lists its algorithms.

(defclass java.security.Provider [services]
  (.getName [_] "clj-jit")
  (.keys [_] (java.util.Collections/enumeration services))
  (.keySet [_] (set services))
  (.toString [_] "clj-jit"))

(defmembers java.security.Security
  (getProviders []
    (into-array [(new java.security.Provider
                      (into (mapv #(str "MessageDigest." %) (rt/digest-algorithms))
                            (map #(str "Alg.Alias.MessageDigest.SHA" %) ["" 1 224 256 384 512])))]))
  (getAlgorithms [^String service]
    (if (.equalsIgnoreCase "MessageDigest" service)
      (set (rt/digest-algorithms))
      (rt/absent (str "The list of algorithms for " service)))))

(defmembers java.security.DigestInputStream
  (new [source digest]
    (let [digest (volatile! digest) on? (volatile! true)]
      (input-stream java.security.DigestInputStream
        (fn [bytes start n]
          (let [got (.read source bytes start n)]
            (when (and @on? (pos? got)) (.update @digest bytes start got))
            got))
        (getMessageDigest [_] @digest)
        (setMessageDigest [_ other] (vreset! digest other))
        (on [_ is-on] (vreset! on? is-on))
        (skip [_ n] (.skip source n))
        (available [_] (.available source))
        (close [_] (.close source))))))

(defmembers java.security.DigestOutputStream
  (new [target digest]
    (let [digest (volatile! digest) on? (volatile! true)]
      (output-stream java.security.DigestOutputStream
        (fn [bytes start n]
          (.write target bytes start n)
          (when @on? (.update @digest bytes start n)))
        (getMessageDigest [_] @digest)
        (setMessageDigest [_ other] (vreset! digest other))
        (on [_ is-on] (vreset! on? is-on))
        (flush [_] (.flush target))
        (close [_] (try (.flush target) (finally (.close target))))))))

(defn- check-provider [provider]
  (when-not (#{"SUN" "clj-jit"} (str (required provider)))
    (throw (java.security.NoSuchProviderException. (str "no such provider: " provider)))))

(defmembers java.security.MessageDigest
  (getInstance [algorithm provider] (check-provider provider) (java.security.MessageDigest/getInstance algorithm))
  (.digest [this target start room]
    (let [size (.getDigestLength this)]
      (cond
        (< (- (count target) start) room) (refuse-argument "Output buffer too small for specified offset and length")
        (< room size)                     (throw (java.security.DigestException. "Length must be at least the digest's")))
      (System/arraycopy (.digest this) 0 target start size)
      (boxed-int size))))

(defmembers java.security.SecureRandom
  (getInstance [algorithm provider] (check-provider provider) (java.security.SecureRandom/getInstance algorithm))
  (getSeed [size] (.generateSeed (java.security.SecureRandom.) size)))
