import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.Collections;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.*;
import org.apache.hadoop.io.SequenceFile.CompressionType;
import org.apache.hadoop.io.SequenceFile.Writer;
import org.apache.hadoop.io.compress.*;
import org.apache.hadoop.util.ReflectionUtils;

/** Writes the lines of `in` with Hadoop's own classes: into `packed/` and `long/`, and each Writable into `types/`. */
class Write {
    static final Configuration CONF = new Configuration();

    public static void main(String[] arguments) throws Exception {
        CONF.setInt("io.seqfile.compress.blocksize", 3000);
        CONF.setInt("io.compression.codec.snappy.buffersize", 4096);
        List<String> lines = Files.readAllLines(Paths.get("in"));
        values(lines, "packed/plain", CompressionType.NONE, DefaultCodec.class);
        values(lines, "packed/record", CompressionType.RECORD, DefaultCodec.class);
        values(lines, "packed/record-snappy", CompressionType.RECORD, SnappyCodec.class);
        values(lines, "packed/block-gzip", CompressionType.BLOCK, GzipCodec.class);
        values(lines, "packed/block-bzip2", CompressionType.BLOCK, BZip2Codec.class);
        values(lines, "packed/block-snappy", CompressionType.BLOCK, SnappyCodec.class);
        // Hadoop cuts no split shorter than 100 KiB, so these are longer.
        List<String> many = Collections.nCopies(12, lines).stream().flatMap(List::stream).toList();
        values(many, "long/plain", CompressionType.NONE, DefaultCodec.class);
        values(many, "long/block", CompressionType.BLOCK, SnappyCodec.class);
        try (OutputStream out = codec(SnappyCodec.class).createOutputStream(Files.newOutputStream(Paths.get("packed/in.snappy")))) {
            // Small writes make blocks of one chunk, and a large one a block of many.
            for (String line : lines.subList(0, 900)) out.write((line + "\n").getBytes(StandardCharsets.UTF_8));
            out.write((String.join("\n", lines.subList(900, lines.size())) + "\n").getBytes(StandardCharsets.UTF_8));
        }
        try (OutputStream out = codec(BZip2Codec.class).createOutputStream(Files.newOutputStream(Paths.get("randomised.bz2")))) {
            out.write("again and again\n".repeat(9000).getBytes(StandardCharsets.UTF_8));
        }
        Writable[][] pairs = {
            {new IntWritable(-7), new DoubleWritable(1e-5)},
            {new LongWritable(Long.MIN_VALUE), new FloatWritable(0.1f)},
            {new VIntWritable(-300), new BytesWritable(new byte[] {0, -1, 10})},
            {new VLongWritable(1L << 40), NullWritable.get()},
            {new BooleanWritable(true), new ByteWritable((byte) -2)},
            {new ShortWritable((short) 300), new Text("é\tb")},
        };
        for (int i = 0; i < pairs.length; i++) {
            try (Writer writer = writer("types/" + i, pairs[i], CompressionType.NONE, DefaultCodec.class)) {
                writer.append(pairs[i][0], pairs[i][1]);
            }
        }
    }

    static void values(List<String> lines, String name, CompressionType type, Class<? extends CompressionCodec> codec) throws Exception {
        try (Writer writer = writer(name + ".seq", new Writable[] {new LongWritable(), new Text()}, type, codec)) {
            for (int i = 0; i < lines.size(); i++) {
                writer.append(new LongWritable(i), new Text(lines.get(i)));
                if (i % 300 == 299) writer.sync();
            }
        }
    }

    static Writer writer(String name, Writable[] pair, CompressionType type, Class<? extends CompressionCodec> codec) throws Exception {
        return SequenceFile.createWriter(CONF, Writer.file(new Path(name)), Writer.keyClass(pair[0].getClass()),
            Writer.valueClass(pair[1].getClass()), Writer.compression(type, codec(codec)));
    }

    static CompressionCodec codec(Class<? extends CompressionCodec> codec) {
        return ReflectionUtils.newInstance(codec, CONF);
    }
}
