"""The C++ reader as a witness: a compiled driver on a pipe."""
