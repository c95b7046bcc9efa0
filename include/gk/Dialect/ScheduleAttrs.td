#ifndef GK_DIALECT_SCHEDULEATTRS_TD
#define GK_DIALECT_SCHEDULEATTRS_TD

include "gk/Dialect/Base.td"

// `gk.schedule` is a list of these attributes, one for each loop nest of the kernel. Every field
// may be left out, and is then chosen. Only lib/Schedule can tell which values suit a nest.

class Gk_Field<string type, string form, string about> : OptionalParameter<type, about> {
  let parser = "::gk::parse" # form # "($_parser)";
  let printer = "::gk::print" # form # "($_printer, $_self)";
}
class Gk_NumberField<string about> : Gk_Field<"std::optional<int64_t>", "Number", about>;
class Gk_FlagField<string about> : Gk_Field<"std::optional<bool>", "Flag", about>;
class Gk_KeywordField<string about> : Gk_Field<"::mlir::StringAttr", "Keyword", about>;
class Gk_NumbersField<string about> : Gk_Field<"::llvm::ArrayRef<int64_t>", "Numbers", about> {
  let cppStorageType = "::llvm::SmallVector<int64_t>";
  let allocator = "$_dst = $_allocator.copyInto($_self);";
  let comparator = "::llvm::equal($_lhs, $_rhs)";
}
// `never`, `always`, or `from N`.
class Gk_ThresholdField<string about> : Gk_Field<"std::optional<int64_t>", "Threshold", about>;

defvar Gk_Order = Gk_NumbersField<"The nest's axes, outermost loop first">;
defvar Gk_Lanes = Gk_NumberField<"The elements of a vector, unless its axis is shorter">;
defvar Gk_VectorAxes = Gk_NumberField<"The axes that one vector spans: more than 1 for short rows">;
defvar Gk_OverlapTail =
    Gk_FlagField<"Whether a row may end with a vector that overlaps its neighbour, not a mask">;
defvar Gk_Unit = Gk_NumberField<"About how many points a thread takes at a time">;
defvar Gk_Prefetch = Gk_ThresholdField<"`never`, `always`, or `from` so many bytes of data">;
defvar Gk_PrefetchBytes = Gk_NumberField<"How far ahead to prefetch">;
defvar Gk_Block = Gk_NumberField<"The terms that a lane combines before it adds them to the total">;
defvar Gk_ShortTerms =
    Gk_NumberField<"Dynamic rows with at most this many terms for each lane get faster loops">;
defvar Gk_Streams = Gk_NumberField<"How many distant runs of memory a block reads side by side">;
defvar Gk_Keep = Gk_FlagField<"Whether costly values are stored for the next pass over the terms">;
defvar Gk_PrefetchBatch = Gk_ThresholdField<"When the longest pass prefetches the next batch">;

def Gk_MapAttr : Gk_Attr<"Map", "map"> {
  let summary = "Loops with no reduction, in vectors along the innermost axis";
  let description = [{
    ```mlir
    #gk.map<order = [0, 1], lanes = 32, vector_axes = 1, unit = 8192, prefetch = never>
    ```
  }];
  let parameters = (ins Gk_Order:$order, Gk_Lanes:$lanes, Gk_VectorAxes:$vector_axes,
                        Gk_OverlapTail:$overlap_tail, Gk_Unit:$unit, Gk_Prefetch:$prefetch,
                        Gk_PrefetchBytes:$prefetch_bytes);
}

def Gk_TileAttr : Gk_Attr<"Tile", "tile"> {
  let summary = "Loops with no reduction, in tiles that are transposed in registers";
  let description = [{
    It suits operands that disagree on which axis is consecutive in memory.

    ```mlir
    #gk.tile<order = [0, 1], lanes = 32, row_axis = 0, rows = 64, columns = 64, unit = 4096>
    ```
  }];
  let parameters = (ins Gk_Order:$order, Gk_Lanes:$lanes,
                        Gk_NumberField<"The axis that counts a tile's rows">:$row_axis,
                        Gk_NumberField<"The rows of a tile">:$rows,
                        Gk_NumberField<"A tile's length on the innermost axis">:$columns,
                        Gk_Unit:$unit, Gk_Prefetch:$prefetch);
}

def Gk_RowAttr : Gk_Attr<"Row", "row"> {
  let summary = "A reduction whose vectors run along the terms of one result";
  let description = [{
    A batch of rows goes through each pass together. Softmax takes three passes.

    ```mlir
    #gk.row<order = [0, 1], lanes = 16, batch = 2, block = 512, unit = 2048, prefetch = never>
    ```
  }];
  let parameters = (ins
    Gk_Order:$order, Gk_Lanes:$lanes, Gk_VectorAxes:$vector_axes, Gk_OverlapTail:$overlap_tail,
    Gk_NumberField<"The rows of a batch">:$batch,
    Gk_NumberField<"The most points in a batch, or 0 for no limit">:$batch_points,
    Gk_NumberField<"Batches shrink until there are this many of them, unless it is 0">:$least_batches,
    Gk_Block:$block, Gk_ShortTerms:$short_terms, Gk_Streams:$streams, Gk_Keep:$keep, Gk_Unit:$unit,
    Gk_Prefetch:$prefetch, Gk_PrefetchBytes:$prefetch_bytes, Gk_PrefetchBatch:$prefetch_batch);
}

def Gk_ColumnAttr : Gk_Attr<"Column", "column"> {
  let summary = "A reduction whose vectors run across neighbouring results";
  let description = [{
    ```mlir
    #gk.column<order = [0, 1], lanes = 32, batch = 1024, block = 64, streams = 16, unit = 2048>
    ```
  }];
  let parameters = (ins
    Gk_Order:$order, Gk_Lanes:$lanes, Gk_VectorAxes:$vector_axes, Gk_OverlapTail:$overlap_tail,
    Gk_NumberField<"The columns that go through each pass together">:$batch,
    Gk_Block:$block, Gk_ShortTerms:$short_terms, Gk_Streams:$streams, Gk_Keep:$keep, Gk_Unit:$unit,
    Gk_Prefetch:$prefetch, Gk_PrefetchBytes:$prefetch_bytes, Gk_PrefetchBatch:$prefetch_batch);
}

def Gk_WindowAttr : Gk_Attr<"Window", "window"> {
  let summary = "A reduction of small windows, whose neighbouring results share their loads";
  let description = [{
    It suits depthwise convolution and pooling with the channels last. Vectors run along the
    innermost axis, and the totals of a few positions on the kept axis before it stay in registers.

    ```mlir
    #gk.window<lanes = 32, positions = 7, unit = 8192>
    ```
  }];
  let parameters = (ins Gk_Lanes:$lanes,
                        Gk_NumberField<"The positions that are reduced together">:$positions,
                        Gk_Unit:$unit);
}

def Gk_SplitAttr : Gk_Attr<"Split", "split"> {
  let summary = "A reduction in chunks, so that threads can share the terms of one result";
  let description = [{
    Each pass over the terms becomes two steps: one reduces each chunk, and one combines the chunks.
    In the first, axis 0 counts the chunks.

    ```mlir
    #gk.split<chunk = 16384, partial = [#gk.row<lanes = 32>], combine = [#gk.row<lanes = 32>]>
    ```
  }];
  let parameters = (ins
    Gk_NumberField<"The terms of a chunk">:$chunk,
    OptionalParameter<"::mlir::ArrayAttr", "For each pass, how to reduce the chunks">:$partial,
    OptionalParameter<"::mlir::ArrayAttr", "For each pass, how to combine them">:$combine,
    OptionalParameter<"::mlir::Attribute", "A last pass that reduces nothing">:$finish);
}

def Gk_ScanAttr : Gk_Attr<"Scan", "scan"> {
  let summary = "Running totals, in vectors along the innermost axis";
  let description = [{
    ```mlir
    #gk.scan<order = [0, 1], lanes = 8, wide_total = true, unit = 4096>
    ```
  }];
  let parameters = (ins
    Gk_Order:$order, Gk_Lanes:$lanes,
    Gk_FlagField<"Whether the total has extra precision. A short sum needs none">:$wide_total,
    Gk_NumberField<"What a thread takes at a time: points if the innermost axis is the scanned "
                   "one, and otherwise scans">:$unit);
}

def Gk_ScatterAttr : Gk_Attr<"Scatter", "scatter"> {
  let summary = "Updates by index, with the target's rows shared out among threads";
  let description = [{
    ```mlir
    #gk.scatter<lanes = 32, parts = 64, wide_rows = crowded>
    ```
  }];
  let parameters = (ins
    Gk_Lanes:$lanes,
    Gk_NumberField<"The most threads. Each reads every index">:$parts,
    Gk_KeywordField<"The rows whose totals have extra precision: `none`, `all`, or the `crowded` "
                    "ones, which get many updates">:$wide_rows);
}

def Gk_SortAttr : Gk_Attr<"Sort", "sort"> {
  let summary = "A merge sort of each row, with the rows shared out among threads";
  let description = [{
    ```mlir
    #gk.sort<lanes = 16, block = 32, parts = 64>
    ```
  }];
  let parameters = (ins
    Gk_Lanes:$lanes,
    Gk_NumberField<"The elements that are sorted or merged in registers at a time">:$block,
    Gk_NumberField<"The most threads. Each needs room for the elements that it sorts">:$parts);
}

def Gk_ChainAttr : Gk_Attr<"Chain", "chain"> {
  let summary = "Cuts a kernel into tiles, each of which passes through all its loop nests";
  let description = [{
    It is the value of a kernel's `gk.chain`. Each op within the kernel that is marked `gk.boundary`
    ends a nest, and only one tile of its result exists for each thread. The *shared axes* are the
    outer ones that all the nests walk alike. A tile has `rows` positions of one of them, one
    position of each before it, and all of each after it. `gk.schedule` is then for one tile.

    ```mlir
    #gk.chain<axis = 1, rows = 96>
    ```
  }];
  let parameters = (ins AttrOrTypeParameter<"int64_t", "The shared axis that is cut">:$axis,
                        AttrOrTypeParameter<"int64_t", "Its positions in a tile">:$rows);
}

def Gk_VersionsAttr : Gk_Attr<"Versions", "versions"> {
  let summary = "A choice among schedules, which each call makes from its sizes";
  let description = [{
    A call runs the first version whose conditions hold. A condition is `NAME = N`, or
    `NAME in [LEAST, MOST]` with more ranges after `or`. `MOST` may be `inf`. A version may rely on
    its conditions, and the axes of a quantity that is 1 are gone from its nest. `auto` stands for
    a schedule that is still to be chosen.

    ```mlir
    #gk.versions<
      when results in [1, 15] and terms in [32768, inf] use #gk.split<chunk = 16384>,
      when terms = 1 use #gk.map<lanes = 32>,
      otherwise auto>
    ```
  }];
  let parameters = (ins AttrOrTypeParameter<"::gk::Versions", "In the order of their tests">:$versions,
                        AttrOrTypeParameter<"::mlir::Attribute", "For all other calls">:$otherwise);
  let assemblyFormat = "`<` `` custom<Versions>($versions, $otherwise) `>`";
}

#endif // GK_DIALECT_SCHEDULEATTRS_TD
