//! Cairn's matrices as burn's tensors, and back.

use burn::tensor::{Device, Tensor, TensorData};
use cairn_net::Matrix;

pub fn tensor(matrix: Matrix, device: &Device) -> Tensor<2> {
    Tensor::from_data(TensorData::new(matrix.values, matrix.shape), device)
}

pub fn matrix(tensor: Tensor<2>) -> Matrix {
    Matrix { shape: tensor.dims(), values: with_values(tensor, <[f32]>::to_vec) }
}

pub fn with_values<T>(tensor: Tensor<2>, read: impl FnOnce(&[f32]) -> T) -> T {
    read(tensor.into_data().as_slice().expect("every tensor holds f32"))
}
