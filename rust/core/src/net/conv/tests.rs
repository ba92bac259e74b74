use super::*;
use crate::random::Random;

fn layer(channels: usize, kernel: Size, stride: Size) -> Convolution {
    Convolution { channels, kernel, stride, dilation: 1, upscale: 1, skip: None, relu: true }
}

/// Has every feature of a layer, and a patch matrix of several blocks.
fn network() -> Architecture {
    let one = Size(1, 1);
    Architecture::new(vec![
        layer(3, Size(4, 4), Size(2, 2)),
        layer(40, Size(3, 3), Size(2, 2)),
        Convolution { dilation: 2, skip: Some(2), ..layer(40, Size(3, 3), one) },
        Convolution { upscale: 2, skip: Some(1), ..layer(3, one, one) },
        Convolution { relu: false, ..layer(2, Size(2, 5), Size(2, 1)) },
    ])
    .unwrap()
}

const SIZES: [Size; 3] = [Size(8, 12), Size(4, 4), Size(64, 88)];

fn normals(count: usize, deviation: f64, random: &mut Random) -> Vec<f64> {
    (0..count).map(|_| deviation * random.normal()).collect()
}

fn images(pixels: &[Vec<f64>]) -> Vec<Image<'_, f64>> {
    SIZES.iter().zip(pixels).map(|(&size, pixels)| Image { size, pixels }).collect()
}

/// The definition, one output value at a time.
fn plain(network: &Architecture, weights: &[f64], image: Image<f64>) -> Vec<f64> {
    let mut signals = vec![(image.size, image.pixels.to_vec())];
    for (index, layer) in network.layers().iter().enumerate() {
        let Convolution { kernel, stride, dilation, upscale, channels, .. } = *layer;
        let ((size, input), depth) = (&signals[index], network.channels(index));
        let ((biases, taps), out) = (network.split(index, weights), layer.output(*size));
        let value = |n: usize| {
            let (y, x) = (n / channels / out.1, n / channels % out.1);
            let unit = (y % upscale * upscale + x % upscale) * channels + n % channels;
            let mut sum = biases[unit] + layer.skip.map_or(0.0, |skip| signals[skip].1[n]);
            for tap in 0..network.fan_in(index) {
                let (down, across) = (tap / depth / kernel.1, tap / depth % kernel.1);
                let row = (y / upscale * stride.0 + down).checked_sub((kernel.0 - stride.0) / 2);
                let column = (x / upscale * stride.1 + across * dilation)
                    .checked_sub(((kernel.1 - 1) * dilation + 1 - stride.1) / 2);
                if let Some((r, c)) = row.zip(column).filter(|&(r, c)| r < size.0 && c < size.1) {
                    let read = input[(r * size.1 + c) * depth + tap % depth];
                    sum += taps[tap * layer.units() + unit] * read;
                }
            }
            if layer.relu { sum.max(0.0) } else { sum }
        };
        let values = (0..out.area() * channels).map(value).collect();
        signals.push((out, values));
    }
    signals.pop().unwrap().1
}

#[test]
fn a_batch_gives_what_the_definition_gives_for_each_image() {
    let (network, mut random) = (network(), Random::new(1, 0));
    let weights = normals(network.weight_count(), 0.2, &mut random);
    let pixels = SIZES.map(|size| normals(size.area(), 1.0, &mut random));
    let outputs = predict(&network, &weights, &images(&pixels), &Cancel::default()).unwrap();
    for (image, output) in images(&pixels).into_iter().zip(outputs) {
        let expected = plain(&network, &weights, image);
        assert_eq!(output.values.len(), expected.len());
        assert!(output.values.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-11));
    }
}

#[test]
fn the_gradient_matches_differences_of_the_definition() {
    let (network, mut random) = (network(), Random::new(2, 0));
    let weights = normals(network.weight_count(), 0.2, &mut random);
    let pixels = SIZES.map(|size| normals(size.area(), 1.0, &mut random));
    let mut pass = Pass::new(&network);
    pass.forward(&weights, &images(&pixels));
    let factors = normals(pass.outputs().map(|(_, values)| values.len()).sum(), 1.0, &mut random);
    let mut gradient = vec![f64::NAN; weights.len()];
    pass.backward(&weights, &factors, &mut gradient);

    let loss = |weights: &[f64]| {
        let outputs = images(&pixels).into_iter().flat_map(|one| plain(&network, weights, one));
        outputs.zip(&factors).map(|(output, factor)| output * factor).sum::<f64>()
    };
    for layer in 0..network.layers().len() {
        let mut direction = vec![0.0; weights.len()];
        let (biases, kernel) = network.split_mut(layer, &mut direction);
        biases.iter_mut().chain(kernel).for_each(|step| *step = random.normal());
        let at = |distance| loss(&crate::linalg::moved(&weights, distance, &direction));
        let measured = (at(1e-8) - at(-1e-8)) / 2e-8;
        let computed = crate::linalg::dot(&gradient, &direction);
        assert!((measured / computed - 1.0).abs() < 1e-5, "{layer}: {measured} and {computed}");
    }
}

#[test]
fn an_image_that_a_stride_does_not_divide_is_refused() {
    let network = network();
    let (weights, pixels) = (vec![0.0; network.weight_count()], [0.0; 24]);
    let image = Image { size: Size(4, 6), pixels: &pixels };
    assert!(predict(&network, &weights, &[image], &Cancel::default()).is_err());
}
