"""The LEB128 numbers and counted bytes that embedded schemas and patches are written in."""


class MalformedError(ValueError):
    """Stored bytes break a rule of their format."""


def need(condition: bool, fault: str) -> None:
    if not condition:
        raise MalformedError(fault)


class Writer:
    def __init__(self) -> None:
        self.out = bytearray()

    def numbers(self, *values: int) -> None:
        out = self.out
        for value in values:
            while value > 0x7F:
                out.append(value & 0x7F | 0x80)
                value >>= 7
            out.append(value)

    def blob(self, data: bytes | memoryview) -> None:
        self.numbers(len(data))
        self.out += data


class Reader:
    def __init__(self, data: bytes, at: int = 0) -> None:
        self.data = data
        self.at = at

    def number(self, bound: int = 2**64) -> int:
        """One below the bound."""
        value = 0
        for shift, byte in enumerate(self.data[self.at : self.at + 10]):
            value |= (byte & 0x7F) << 7 * shift
            if byte < 0x80:
                self.at += shift + 1
                need(value < bound, "a number is out of range")
                return value
        raise MalformedError("it ends early")

    def flag(self) -> bool:
        return bool(self.number(2))

    def count(self) -> int:
        """A number of things that each take at least one of the bytes that are left."""
        count = self.number()
        need(count <= len(self.data) - self.at, "it ends early")
        return count

    def take(self, size: int) -> bytes:
        need(size <= len(self.data) - self.at, "it ends early")
        self.at += size
        return self.data[self.at - size : self.at]

    def blob(self) -> bytes:
        return self.take(self.number())

    def finish(self) -> None:
        need(self.at == len(self.data), "bytes follow its end")
