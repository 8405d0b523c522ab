"""The kinds of node in a flattened Avro schema. A node is a row of (kind, first, count)."""

NUMBER = 0  # int, long or enum
FLOAT = 1  # float, double or boolean, of `first` bytes
BYTES = 2  # string or bytes
FIXED = 3  # `first` bytes
RECORD = 4  # its fields are `links[first:first + count]`; null is a record with none
UNION = 5  # its branches are in `links`, likewise
ITEMS = 6  # array or map, whose item is `links[first]`
