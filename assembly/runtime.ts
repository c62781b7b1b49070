// The AssemblyScript runtime, left empty so that any managed allocation (`new`, string concatenation, array literals)
// is a compile error. All memory comes from memory/.
export {};
