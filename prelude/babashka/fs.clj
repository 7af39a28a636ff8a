(ns babashka.fs
  "Files and folders. Wherever a path is wanted, a string, File, Path, URI or URL will do. Links are followed unless a
  function says otherwise, or is given :nofollow-links.")

(defmacro ^:private import-while-compiling
  "Like import, but leaves nothing to do when this namespace is required."
  [package & names]
  (doseq [simple-name names]
    (.importClass *ns* (Class/forName (str package "." simple-name)))))

(import-while-compiling java.io File)
(import-while-compiling java.nio.file CopyOption FileSystems FileVisitOption FileVisitResult FileVisitor Files LinkOption
                        OpenOption Path StandardCopyOption StandardOpenOption)
(import-while-compiling java.nio.file.attribute FileAttribute FileTime PosixFilePermissions)

(rt/load-resource "babashka/fs/paths")
(rt/load-resource "babashka/fs/attributes")
(rt/load-resource "babashka/fs/finding")
(rt/load-resource "babashka/fs/changing")
(rt/load-resource "babashka/fs/archives")
